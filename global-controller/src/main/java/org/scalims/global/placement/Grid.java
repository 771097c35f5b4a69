package org.scalims.global.placement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Problem.Demand;
import org.scalims.global.placement.Problem.Host;
import org.scalims.global.placement.Problem.Stage;

/**
 * A problem's sites as arrays, for a search that reads them millions of times. The hosts come
 * first. Any other site that a path names follows, with no prices and no limit. A <i>route</i> is
 * the index of each stage's site, and a <i>pool</i> is one stage in one site.
 */
final class Grid {
  final int stages;
  final int hosts;
  final int sites;
  final int minInstances;
  final double[] capacityPps;
  final double[] instancePrice;

  /** The hourly price of sending one packet a second out of each site. */
  final double[] egressPrice;

  final int[] maxInstances;

  /** By pool, the instances that need no start. */
  final int[] warm;

  final double[][] hopMs;

  private final List<FunctionId> functions;
  private final List<SiteId> ids = new ArrayList<>();
  private final int[] indexByNumber = new int[SiteId.MAX + 1];

  Grid(Problem problem) {
    Arrays.fill(indexByNumber, -1);
    problem.sites().forEach(host -> enrol(host.id()));
    for (Demand demand : problem.demands()) {
      enrol(demand.current().pair().entry());
      enrol(demand.current().pair().exit());
      demand.current().stages().forEach(this::enrol);
      demand.ongoing().forEach(load -> load.path().stages().forEach(this::enrol));
    }
    stages = problem.chain().size();
    hosts = problem.sites().size();
    sites = ids.size();
    minInstances = problem.minInstances();
    capacityPps = problem.chain().stream().mapToDouble(Stage::capacityPps).toArray();
    instancePrice = new double[sites];
    egressPrice = new double[sites];
    maxInstances = new int[sites];
    Arrays.fill(maxInstances, Integer.MAX_VALUE);
    functions = problem.chain().stream().map(Stage::function).toList();
    warm = byPool(problem.sites().stream().collect(Collectors.toMap(Host::id, Host::instances)));
    for (int site = 0; site < hosts; site++) {
      Host host = problem.sites().get(site);
      instancePrice[site] = host.prices().instancePerHour();
      egressPrice[site] = host.prices().egressPerPps(problem.packetBytes());
      maxInstances[site] = host.maxInstances();
    }
    hopMs = new double[sites][sites];
    for (int from = 0; from < sites; from++) {
      for (int to = 0; to < sites; to++) {
        hopMs[from][to] = from == to ? 0 : problem.delays().hopMs(ids.get(from), ids.get(to));
      }
    }
  }

  private void enrol(SiteId site) {
    if (index(site) < 0) {
      indexByNumber[site.number()] = ids.size();
      ids.add(site);
    }
  }

  int index(SiteId site) {
    return indexByNumber[site.number()];
  }

  SiteId id(int site) {
    return ids.get(site);
  }

  int pool(int site, int stage) {
    return site * stages + stage;
  }

  int[] byPool(Map<SiteId, Map<FunctionId, Integer>> counts) {
    int[] byPool = new int[sites * stages];
    Arrays.setAll(
        byPool,
        pool ->
            counts
                .getOrDefault(id(pool / stages), Map.of())
                .getOrDefault(functions.get(pool % stages), 0));
    return byPool;
  }

  int[] route(ChainPath path) {
    int[] route = new int[stages];
    Arrays.setAll(route, stage -> index(path.stages().get(stage)));
    return route;
  }

  ChainPath path(Pair pair, int[] route) {
    SiteId[] named = new SiteId[stages];
    Arrays.setAll(named, stage -> id(route[stage]));
    return new ChainPath(pair, List.of(named));
  }

  /** The least delay between each two sites through any hosts, by Floyd-Warshall. */
  double[][] leastDelaysMs() {
    double[][] least = Arrays.stream(hopMs).map(double[]::clone).toArray(double[][]::new);
    for (int via = 0; via < hosts; via++) {
      for (double[] from : least) {
        for (int to = 0; to < sites; to++) {
          from[to] = Math.min(from[to], from[via] + least[via][to]);
        }
      }
    }
    return least;
  }
}
