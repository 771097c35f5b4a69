package org.scalims.global.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Problem.Demand;
import org.scalims.global.placement.Problem.Host;
import org.scalims.global.placement.Problem.Stage;

/**
 * Algorithm 1 of the thesis: keeps the paths that still serve, finds new ones for the other pairs
 * one at a time, and then gives up the instances that nothing uses. Line numbers are the thesis's.
 */
public final class ThesisPlanner implements Planner {
  @Override
  public Plan plan(Problem problem) {
    Ledger ledger = new Ledger(problem);
    List<ChainPath> paths = placePairs(problem, ledger);
    List<Shortfall> shortfalls = new ArrayList<>();
    Map<SiteId, Map<FunctionId, Integer>> instances = new TreeMap<>();
    for (Host host : problem.sites()) {
      instances.put(host.id(), instancesInUse(problem.chain(), host, ledger, shortfalls::add));
    }
    for (ChainPath path : paths) {
      if (!problem.withinBound(path)) {
        shortfalls.add(new Shortfall.TooSlow(path.pair(), problem.delays().alongMs(path)));
      }
    }
    return new Plan(instances, paths, shortfalls);
  }

  private static List<ChainPath> placePairs(Problem problem, Ledger ledger) {
    Map<Pair, ChainPath> placed = new TreeMap<>();
    List<Demand> crossing = new ArrayList<>();
    List<Demand> local = new ArrayList<>();
    List<Demand> moving = new ArrayList<>();
    for (Demand demand : problem.demands()) {
      if (demand.fixed()) {
        place(demand, demand.current(), ledger, placed);
      } else {
        (demand.current().pair().withinOneSite() ? local : crossing).add(demand);
      }
    }
    // Lines 2-4.
    for (Demand demand : crossing) {
      if (ledger.newInstances(demand.current().stages(), demand.packetsPerSecond()) == 0
          && problem.withinBound(demand.current())) {
        place(demand, demand.current(), ledger, placed);
      } else {
        moving.add(demand);
      }
    }
    // Lines 5-10.
    ShortestRoutes routes =
        new ShortestRoutes(problem.delays(), ledger.sites(), problem.chain().size());
    for (Demand demand : moving) {
      place(demand, new PathSearch(problem, ledger, demand).run(routes), ledger, placed);
    }
    // Lines 11-12. A loop-free path that ends where it began never leaves that site.
    for (Demand demand : local) {
      place(demand, demand.current(), ledger, placed);
    }
    return List.copyOf(placed.values());
  }

  private static void place(
      Demand demand, ChainPath path, Ledger ledger, Map<Pair, ChainPath> placed) {
    ledger.carry(path.stages(), demand.packetsPerSecond());
    placed.put(path.pair(), path);
  }

  /**
   * Line 13, within the site's limit. A chain carries what its weakest stage does, so each instance
   * goes to the stage that is then the most loaded.
   */
  private static Map<FunctionId, Integer> instancesInUse(
      List<Stage> chain, Host host, Ledger ledger, Consumer<Shortfall> shortfalls) {
    double[] filled = new double[chain.size()];
    int[] needed = new int[chain.size()];
    int[] granted = new int[chain.size()];
    for (int stage = 0; stage < chain.size(); stage++) {
      double loadPps = ledger.loadPps(host.id(), stage);
      filled[stage] = loadPps / chain.get(stage).capacityPps();
      needed[stage] = Sizing.instancesFor(loadPps, chain.get(stage).capacityPps());
      granted[stage] = 1;
    }
    int total = Math.min(host.maxInstances(), Arrays.stream(needed).sum());
    for (int given = chain.size(); given < total; given++) {
      int busiest =
          IntStream.range(0, chain.size())
              .boxed()
              .max(Comparator.comparingDouble(stage -> filled[stage] / granted[stage]))
              .orElseThrow();
      granted[busiest]++;
    }
    Map<FunctionId, Integer> counts = new LinkedHashMap<>();
    for (int stage = 0; stage < chain.size(); stage++) {
      FunctionId function = chain.get(stage).function();
      counts.put(function, granted[stage]);
      if (granted[stage] < needed[stage]) {
        shortfalls.accept(new Shortfall.Capped(host.id(), function, needed[stage], granted[stage]));
      }
    }
    return counts;
  }
}
