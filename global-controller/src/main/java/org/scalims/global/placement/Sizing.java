package org.scalims.global.placement;

import java.util.Map;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/** From a load to a count of instances. */
public final class Sizing {
  /** A sum of rates that fills its instances exactly must not round up to one more. */
  private static final double ROUNDING_RATE = 5e-7;

  /** Beyond any site's limit, and low enough that a sum over the stages cannot overflow. */
  private static final int MAX_INSTANCES = 1_000_000;

  private Sizing() {}

  /** The instances that carry a load; one, if there is none to carry. */
  static int instancesFor(double load, double capacity) {
    return instancesFor(load, capacity, 1);
  }

  static int instancesFor(double load, double capacity, int atLeast) {
    return (int) Math.max(atLeast, Math.ceil(filled(load, capacity)));
  }

  /** How many instances a load fills, the last in part. */
  static double filled(double load, double capacity) {
    double filled = (load - ROUNDING_RATE) / capacity;
    return filled > MAX_INSTANCES ? MAX_INSTANCES : filled;
  }

  /** A site's P-CSCFs serve the pairs that enter or leave there. */
  public static int pCscfs(
      SiteId site, Map<Pair, Double> transactionsPerSecond, double capacityTps) {
    return instancesFor(
        transactionsPerSecond.entrySet().stream()
            .filter(load -> load.getKey().entry().equals(site) || load.getKey().exit().equals(site))
            .mapToDouble(Map.Entry::getValue)
            .sum(),
        capacityTps);
  }

  /** The S-CSCFs serve every pair. */
  public static int sCscfs(Map<Pair, Double> transactionsPerSecond, double capacityTps) {
    return instancesFor(
        transactionsPerSecond.values().stream().mapToDouble(Double::doubleValue).sum(),
        capacityTps);
  }
}
