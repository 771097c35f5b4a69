package org.scalims.global.placement;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/**
 * Fewer instances for a plan, where sites spill flows over. A plan gives each pair one path, so its
 * instances cannot all be full; but a site sends what does not fit to room elsewhere. This starts
 * from the plan's instances and the running ones together, and gives up each whose load fits into
 * the others for less egress than its price.
 */
public final class Overbooking {
  /**
   * An instance that runs is kept in place of one that must start, or is draining, unless that is
   * so much cheaper.
   */
  private static final double NEW_WEIGHT = 1.1;

  private static final double DRAINING_WEIGHT = 1.05;

  private final Problem problem;
  private final Grid grid;
  private final int[] working;
  private final int[] counts;
  private final Spread spread;

  /** What each pool may hold, in instances: its count, unless it held more from the start. */
  private final double[] limits;

  private Overbooking(
      Problem problem, Plan plan, Map<SiteId, Map<FunctionId, Integer>> provisioned) {
    this.problem = problem;
    grid = new Grid(problem);
    working = grid.byPool(provisioned);
    counts = grid.byPool(plan.instances());
    Arrays.setAll(counts, pool -> Math.max(counts[pool], grid.warm[pool]));

    Map<Pair, ChainPath> paths =
        plan.paths().stream().collect(Collectors.toMap(ChainPath::pair, path -> path));
    spread =
        new Spread(
            grid,
            Flow.all(problem, grid, new FastestRoutes(problem)),
            flow -> grid.route(requireNonNull(paths.get(flow.demand.current().pair()))));
    limits = new double[counts.length];
    Arrays.setAll(limits, pool -> Math.max(counts[pool], spread.load(pool)));
  }

  /** The plan with its paths and other counts; unchanged if a site's limit is in the way. */
  public static Plan of(
      Problem problem, Plan plan, Map<SiteId, Map<FunctionId, Integer>> provisioned) {
    Overbooking overbooking = new Overbooking(problem, plan, provisioned);
    overbooking.trim();
    return overbooking
        .instances()
        .map(counts -> new Plan(counts, plan.paths(), plan.shortfalls()))
        .orElse(plan);
  }

  private void trim() {
    Comparator<Integer> expendable =
        Comparator.comparingDouble(this::weightedPrice)
            .thenComparingDouble(pool -> counts[pool] - spread.load(pool));
    List<Integer> pools =
        IntStream.range(0, grid.hosts * grid.stages)
            .boxed()
            .collect(Collectors.toCollection(ArrayList::new));
    while (!pools.isEmpty()) {
      Integer pool = Collections.max(pools, expendable);
      if (counts[pool] <= grid.minInstances || !giveUpOne(pool)) {
        pools.remove(pool);
      }
    }
  }

  /** Free instances are still told apart by what their start would take. */
  private double weightedPrice(int pool) {
    double price = Math.max(grid.instancePrice[pool / grid.stages], Double.MIN_NORMAL);
    if (counts[pool] > grid.warm[pool]) {
      return price * NEW_WEIGHT;
    }
    return counts[pool] > working[pool] ? price * DRAINING_WEIGHT : price;
  }

  private boolean giveUpOne(int pool) {
    double limit = limits[pool];
    limits[pool] = counts[pool] - 1;
    if (stageHasRoom(pool % grid.stages)
        && spread.fit(limits, grid.instancePrice[pool / grid.stages])) {
      counts[pool]--;
      return true;
    }
    limits[pool] = limit;
    return false;
  }

  private boolean stageHasRoom(int stage) {
    return IntStream.range(0, grid.sites)
            .map(site -> grid.pool(site, stage))
            .mapToDouble(pool -> limits[pool] - spread.load(pool))
            .sum()
        >= 0;
  }

  private Optional<Map<SiteId, Map<FunctionId, Integer>>> instances() {
    Map<SiteId, Map<FunctionId, Integer>> instances = new TreeMap<>();
    for (int site = 0; site < grid.hosts; site++) {
      if (Arrays.stream(counts, grid.pool(site, 0), grid.pool(site + 1, 0)).sum()
          > grid.maxInstances[site]) {
        return Optional.empty();
      }
      Map<FunctionId, Integer> byFunction = new LinkedHashMap<>();
      for (int stage = 0; stage < grid.stages; stage++) {
        byFunction.put(problem.chain().get(stage).function(), counts[grid.pool(site, stage)]);
      }
      instances.put(grid.id(site), byFunction);
    }
    return Optional.of(instances);
  }
}
