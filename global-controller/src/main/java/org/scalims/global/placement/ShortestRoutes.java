package org.scalims.global.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/**
 * Routes of least delay. A packet visits a site only for a stage, so a route has no more sites
 * between its ends than the chain has stages: Bellman-Ford, stopped after that many passes.
 */
final class ShortestRoutes {
  private record Route(List<SiteId> sites, double delayMs) {}

  private final Map<SiteId, Collection<Route>> approachesByEntry = new HashMap<>();
  private final Delays delays;
  private final List<SiteId> waypoints;
  private final int maxWaypoints;

  ShortestRoutes(Delays delays, List<SiteId> waypoints, int maxWaypoints) {
    this.delays = delays;
    this.waypoints = waypoints;
    this.maxWaypoints = maxWaypoints;
  }

  /** From entry to exit, which differ. The direct hop, when no route's delay is known. */
  List<SiteId> of(Pair pair) {
    Route direct =
        new Route(List.of(pair.entry(), pair.exit()), delays.hopMs(pair.entry(), pair.exit()));
    return improve(
            direct, pair.exit(), approachesByEntry.computeIfAbsent(pair.entry(), this::approaches))
        .sites();
  }

  /** The best route to each waypoint that leaves one hop for the exit. */
  private Collection<Route> approaches(SiteId entry) {
    Map<SiteId, Route> best = new TreeMap<>();
    for (SiteId site : waypoints) {
      if (!site.equals(entry)) {
        best.put(site, new Route(List.of(entry, site), delays.hopMs(entry, site)));
      }
    }
    for (int pass = 1; pass < maxWaypoints; pass++) {
      List<Route> shorter = List.copyOf(best.values());
      best.replaceAll((site, route) -> improve(route, site, shorter));
    }
    return best.values();
  }

  private Route improve(Route known, SiteId target, Collection<Route> approaches) {
    Route best = known;
    for (Route approach : approaches) {
      List<SiteId> sites = approach.sites();
      double delayMs = approach.delayMs() + delays.hopMs(sites.get(sites.size() - 1), target);
      if (delayMs < best.delayMs() && !sites.contains(target)) {
        List<SiteId> longer = new ArrayList<>(sites);
        longer.add(target);
        best = new Route(longer, delayMs);
      }
    }
    return best;
  }
}
