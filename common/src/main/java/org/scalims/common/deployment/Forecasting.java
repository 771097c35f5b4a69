package org.scalims.common.deployment;

import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import org.scalims.common.model.Peak;
import org.scalims.common.model.SiteId;

/** What the operator knows of the load beyond what the service has measured. */
public record Forecasting(List<History> history, List<Peak> peaks) {
  /**
   * A CSV series of a site's past load.
   *
   * @param zone of the times that have no offset
   * @param callLength if present, the values count the users who began a call in each step; if not,
   *     the users in a call at once
   */
  public record History(SiteId site, Path file, ZoneId zone, Optional<Duration> callLength) {}
}
