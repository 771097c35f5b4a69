package org.scalims.global.forecast;

import java.time.Instant;
import java.util.NavigableMap;
import org.scalims.common.model.SiteId;

/**
 * The load that entered at a site before the controller started.
 *
 * @param packetsPerSecond the mean of each step, by the time it began; a missing step is a gap
 */
public record LoadHistory(SiteId site, NavigableMap<Instant, Double> packetsPerSecond) {}
