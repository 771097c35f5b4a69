package org.scalims.global.placement;

import java.util.List;
import java.util.Map;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.SiteId;

/**
 * All that a planner knows.
 *
 * @param sites the sites that may host stages; a demand may begin or end in another
 * @param demands at most one for each pair
 * @param maxDelayMs the bound on a path's one-way delay
 */
public record Problem(
    List<Stage> chain, List<Host> sites, List<Demand> demands, Delays delays, double maxDelayMs) {
  /** A stage of the chain. {@code capacityPps} is one instance's, less the headroom. */
  public record Stage(FunctionId function, double capacityPps) {}

  /**
   * A site that may host stages.
   *
   * @param maxInstances at least the length of the chain
   * @param instances those it can use without starting any: the provisioned and the buffered
   */
  public record Host(SiteId id, int maxInstances, Map<FunctionId, Integer> instances) {}

  /**
   * A pair's load.
   *
   * @param current its present path, which is loop-free
   * @param fixed whether the path must stay, as it must when its entry is not among the sites
   */
  public record Demand(ChainPath current, double packetsPerSecond, boolean fixed) {}

  boolean withinBound(ChainPath path) {
    return delays.alongMs(path) <= maxDelayMs;
  }
}
