package org.scalims.global.placement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scalims.common.deployment.Prices;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Problem.Demand;
import org.scalims.global.placement.Problem.Host;
import org.scalims.global.placement.Problem.Stage;

/** Small planning problems, and every path that one has. */
final class Problems {
  private Problems() {}

  static List<SiteId> sites(int... numbers) {
    return IntStream.of(numbers).mapToObj(SiteId::new).toList();
  }

  static Pair pair(int entry, int exit) {
    return new Pair(new SiteId(entry), new SiteId(exit));
  }

  static FunctionId function(int stage) {
    return new FunctionId("f" + stage);
  }

  static Host host(int site, int maxInstances, int... instancesByStage) {
    Map<FunctionId, Integer> instances = new HashMap<>();
    for (int stage = 0; stage < instancesByStage.length; stage++) {
      instances.put(function(stage), instancesByStage[stage]);
    }
    return new Host(new SiteId(site), maxInstances, instances, Prices.DEFAULT);
  }

  static List<SiteId> hosts(Problem problem) {
    return problem.sites().stream().map(Host::id).toList();
  }

  /** Every loop-free path of a pair whose stages are in the given sites. */
  static Stream<ChainPath> allPaths(Pair pair, List<SiteId> sites, int stageCount) {
    Stream<List<SiteId>> prefixes = Stream.of(List.of());
    for (int stage = 0; stage < stageCount; stage++) {
      prefixes =
          prefixes.flatMap(
              prefix ->
                  sites.stream()
                      .map(site -> Stream.concat(prefix.stream(), Stream.of(site)).toList()));
    }
    return prefixes.map(stages -> new ChainPath(pair, stages)).filter(ChainPath::loopFree);
  }

  /**
   * Two to five sites, some of them left out, and one to four stages. Delays are lopsided, break
   * the triangle inequality, and may be zero or unknown.
   */
  static Problem random(long seed) {
    Random random = new Random(seed);
    List<SiteId> all = sites(IntStream.rangeClosed(1, 2 + random.nextInt(4)).toArray());
    List<Stage> chain =
        IntStream.range(0, 1 + random.nextInt(4))
            .mapToObj(stage -> new Stage(function(stage), 100 + 50 * random.nextInt(6)))
            .toList();
    List<Host> hosts = new ArrayList<>();
    List<Demand> demands = new ArrayList<>();
    Map<Pair, Double> delays = new HashMap<>();
    for (SiteId entry : all) {
      boolean present = random.nextInt(6) > 0;
      if (present) {
        int limit = random.nextBoolean() ? 250 : chain.size() + random.nextInt(8);
        hosts.add(host(entry.number(), limit, random.ints(chain.size(), 0, 6).toArray()));
      }
      for (SiteId exit : all) {
        Pair pair = new Pair(entry, exit);
        if (!pair.withinOneSite() && random.nextInt(6) > 0) {
          delays.put(pair, 20.0 * random.nextInt(15));
        }
        List<ChainPath> paths = allPaths(pair, all, chain.size()).toList();
        demands.add(
            new Demand(
                paths.get(random.nextInt(paths.size())),
                25.0 * random.nextInt(12),
                !present || random.nextInt(10) == 0,
                Optional.empty(),
                List.of()));
      }
    }
    return new Problem(chain, hosts, demands, new Delays(delays), 50 + random.nextInt(250), 200, 1);
  }
}
