package org.scalims.local.scaling;

import java.util.List;
import org.scalims.common.protocol.SiteMessage;
import org.scalims.local.pool.Room;

/**
 * What a site tells the others every second, so that they can spill flows over to it and share its
 * instances.
 */
public record Tidings(Room room, Balance balance, List<SiteMessage.PeerDelay> delays) {}
