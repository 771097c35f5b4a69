package org.scalims.global.snapshot;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Plan;
import org.scalims.global.placement.Problem;
import org.scalims.global.placement.Shortfall;
import org.scalims.plugin.Placement;

/** A plan as {@code scalims plan} prints it. */
public record PlanDocument(
    Map<String, Map<String, Integer>> instances,
    List<Placement.Path> paths,
    Cost costPerHour,
    List<Unmet> shortfalls) {
  /** Of the instances, and of the WAN hops of the demand on its paths. */
  public record Cost(double compute, double traffic, double total) {}

  /** {@code cause} is the snapshot's key that stands in the way. */
  public record Unmet(String cause, String message) {}

  public static PlanDocument of(NamedProblem named, Plan plan) {
    Map<String, Map<String, Integer>> instances = new LinkedHashMap<>();
    plan.instances()
        .forEach((site, counts) -> instances.put(named.name(site), named.counts(counts)));
    return new PlanDocument(
        instances,
        plan.paths().stream().map(named::path).toList(),
        cost(named.problem(), plan),
        plan.shortfalls().stream()
            .map(shortfall -> new Unmet(cause(shortfall), shortfall.describe(named::name)))
            .toList());
  }

  private static String cause(Shortfall shortfall) {
    if (shortfall instanceof Shortfall.Capped) {
      return "maxInstances";
    }
    return shortfall instanceof Shortfall.Confined ? "allowedSites" : "maxDelayMs";
  }

  private static Cost cost(Problem problem, Plan plan) {
    Map<SiteId, Double> egressPerPps = new HashMap<>();
    double compute = 0;
    for (Problem.Host host : problem.sites()) {
      egressPerPps.put(host.id(), host.prices().egressPerPps(problem.packetBytes()));
      compute +=
          host.prices().instancePerHour()
              * requireNonNull(plan.instances().get(host.id())).values().stream()
                  .mapToInt(Integer::intValue)
                  .sum();
    }
    Map<Pair, Double> pps =
        problem.demands().stream()
            .collect(
                Collectors.toMap(
                    demand -> demand.current().pair(), Problem.Demand::packetsPerSecond));
    double traffic = 0;
    for (ChainPath path : plan.paths()) {
      traffic +=
          pps.getOrDefault(path.pair(), 0.0)
              * path.senders().stream()
                  .mapToDouble(site -> egressPerPps.getOrDefault(site, 0.0))
                  .sum();
    }
    return new Cost(rounded(compute), rounded(traffic), rounded(compute + traffic));
  }

  private static double rounded(double money) {
    return Math.rint(money * 1e6) / 1e6;
  }
}
