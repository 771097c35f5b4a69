package org.scalims.simulator.engine;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.common.protocol.SiteMessage;
import org.scalims.global.placement.Delays;

/** How long a message takes between two sites. */
record Wan(Delays delays) {
  /** Signalling finds some way between two sites whose delay is not known. */
  private static final double UNKNOWN_MS = 250;

  long millis(SiteId from, SiteId to) {
    return from.equals(to)
        ? 0
        : Math.round(delays.oneWayMs().getOrDefault(new Pair(from, to), UNKNOWN_MS));
  }

  /** What a site would measure. */
  List<SiteMessage.PeerDelay> measuredFrom(SiteId site) {
    return delays.oneWayMs().entrySet().stream()
        .filter(link -> link.getKey().entry().equals(site) && !link.getKey().withinOneSite())
        .sorted(Map.Entry.comparingByKey())
        .map(
            link ->
                new SiteMessage.PeerDelay(
                    link.getKey().exit(), Duration.ofNanos(Math.round(link.getValue() * 1e6))))
        .toList();
  }
}
