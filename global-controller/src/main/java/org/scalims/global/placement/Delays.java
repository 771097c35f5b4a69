package org.scalims.global.placement;

import java.util.List;
import java.util.Map;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/**
 * One-way delays between sites. They need be neither symmetric nor obey the triangle inequality.
 * One that is unknown counts as infinite, since the link may be cut.
 */
public record Delays(Map<Pair, Double> oneWayMs) {
  double hopMs(SiteId from, SiteId to) {
    return oneWayMs.getOrDefault(new Pair(from, to), Double.POSITIVE_INFINITY);
  }

  public double alongMs(ChainPath path) {
    return alongMs(path.route());
  }

  double alongMs(List<SiteId> route) {
    double totalMs = 0;
    for (int i = 1; i < route.size(); i++) {
      totalMs += hopMs(route.get(i - 1), route.get(i));
    }
    return totalMs;
  }
}
