package org.scalims.common.model;

import java.time.Duration;
import java.time.Instant;

/**
 * Load that an operator has announced.
 *
 * @param users how many of the site's users will be in a call at once, the usual ones included
 */
public record Peak(SiteId site, Instant start, Duration duration, int users) {
  public Instant end() {
    return start.plus(duration);
  }

  public double packetsPerSecond() {
    return (double) users * PairLoad.FLOW_PPS;
  }
}
