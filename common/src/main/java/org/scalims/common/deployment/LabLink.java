package org.scalims.common.deployment;

import java.time.Duration;
import org.scalims.common.model.SiteId;

/** The lab's WAN between two sites, the same in both directions. {@code delay} is one-way. */
public record LabLink(SiteId a, SiteId b, Duration delay, Duration jitter, double lossShare) {
  public boolean joins(SiteId one, SiteId other) {
    return (a.equals(one) && b.equals(other)) || (a.equals(other) && b.equals(one));
  }
}
