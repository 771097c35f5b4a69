package org.scalims.local.peering;

import org.scalims.common.model.SiteId;

/**
 * Send a message to a peer. While the link is down it is lost; state is sent afresh when the link
 * opens.
 */
public record PeerCommand(SiteId to, PeerMessage message) {}
