package org.scalims.global.placement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scalims.common.deployment.Prices;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.PathLoad;
import org.scalims.common.model.SiteId;

class PackingPlannerTest {
  private static final Prices FLAT = Prices.DEFAULT;

  private final List<Problem.Host> hosts = new ArrayList<>();
  private final List<Problem.Demand> demands = new ArrayList<>();
  private final Map<Pair, Double> delaysMs = new HashMap<>();
  private int minInstances;

  private void site(int limit, int running, Prices prices) {
    int number = hosts.size() + 1;
    hosts.add(
        new Problem.Host(new SiteId(number), limit, Map.of(Problems.function(0), running), prices));
    IntStream.range(1, number).forEach(other -> link(number, other, 50));
  }

  private void link(int one, int other, double delayMs) {
    delaysMs.put(Problems.pair(one, other), delayMs);
    delaysMs.put(Problems.pair(other, one), delayMs);
  }

  private static ChainPath path(int entry, int stage, int exit) {
    return new ChainPath(Problems.pair(entry, exit), Problems.sites(stage));
  }

  private void demand(ChainPath current, double pps, PathLoad... ongoing) {
    demands.add(new Problem.Demand(current, pps, false, Optional.empty(), List.of(ongoing)));
  }

  /** One stage of 1,000 packets a second, which fill 3.6 GB an hour. */
  private Problem problem() {
    return new Problem(
        List.of(new Problem.Stage(Problems.function(0), 1000)),
        hosts,
        demands,
        new Delays(delaysMs),
        120,
        1000,
        minInstances);
  }

  private Plan plan() {
    return new PackingPlanner().plan(problem());
  }

  private static List<Integer> counts(Plan plan) {
    return plan.instances().values().stream().map(site -> site.get(Problems.function(0))).toList();
  }

  private Plan overbooked() {
    return Overbooking.of(
        problem(),
        plan(),
        hosts.stream().collect(Collectors.toMap(Problem.Host::id, Problem.Host::instances)));
  }

  @Test
  void bothDirectionsShareAnInstanceInTheCheaperSite() {
    site(9, 0, new Prices(2, 0));
    site(9, 0, FLAT);
    demand(path(1, 1, 2), 400);
    demand(path(2, 2, 1), 400);
    assertThat(counts(plan())).containsExactly(0, 1);
  }

  @ParameterizedTest
  @CsvSource({"0.1, 3", "1, 1"})
  void detourIsTakenOnlyIfItsEgressCostsLessThanItSaves(double egressPerGb, int expected) {
    site(9, 0, new Prices(2, 0));
    site(9, 0, new Prices(3, 0));
    site(9, 0, new Prices(1, egressPerGb));
    demand(path(1, 1, 2), 1000);
    assertThat(plan().paths()).containsExactly(path(1, expected, 2));
  }

  @Test
  void ofEqualCostsTheLowerDelayWins() {
    site(0, 0, FLAT);
    site(0, 0, FLAT);
    site(9, 0, FLAT);
    site(9, 0, FLAT);
    link(1, 4, 49);
    demand(path(1, 3, 2), 500);
    assertThat(plan().paths()).containsExactly(path(1, 4, 2));
  }

  @ParameterizedTest
  @CsvSource({"0.995, 1", "0.7, 2"})
  void runningPathMovesOnlyForARealSaving(double price, int expected) {
    site(9, 1, FLAT);
    site(9, 0, new Prices(price, 0));
    demand(path(1, 1, 2), 500);
    assertThat(plan().paths()).containsExactly(path(1, expected, 2));
  }

  @Test
  void callsOnAPathThatIsLeftKeepTheirInstances() {
    site(9, 2, new Prices(10, 0));
    site(9, 0, FLAT);
    demand(path(1, 1, 2), 1800, new PathLoad(path(1, 1, 2), 700));
    assertThat(plan().paths()).containsExactly(path(1, 2, 2));
    assertThat(counts(plan())).containsExactly(1, 2);
  }

  @Test
  void pairThatOnlyAForbiddenSiteCouldSpeedUpIsReportedAsConfined() {
    IntStream.range(0, 3).forEach(i -> site(9, 0, FLAT));
    link(1, 2, 200);
    demands.add(
        new Problem.Demand(
            path(1, 3, 2), 100, false, Optional.of(Set.copyOf(Problems.sites(1, 2))), List.of()));
    for (Planner planner : List.of(new PackingPlanner(), new ThesisPlanner())) {
      Plan plan = planner.plan(problem());
      assertThat(plan.paths().get(0).route()).isEqualTo(Problems.sites(1, 2));
      assertThat(plan.shortfalls())
          .containsExactly(new Shortfall.Confined(Problems.pair(1, 2), 200));
    }
  }

  @Test
  void loadBeyondEveryLimitIsReportedAndStillHasAPath() {
    site(2, 0, FLAT);
    demand(path(1, 1, 1), 2500);
    assertThat(plan().paths()).containsExactly(path(1, 1, 1));
    assertThat(plan().shortfalls())
        .containsExactly(new Shortfall.Capped(new SiteId(1), Problems.function(0), 3, 2));
  }

  @ParameterizedTest
  @CsvSource({"0, 3", "10, 4"})
  void overbookingCountsOnRoomElsewhereUnlessReachingItIsDear(double egressPerGb, int expected) {
    minInstances = 1;
    site(9, 1, FLAT);
    site(9, 1, FLAT);
    site(9, 1, new Prices(1, egressPerGb));
    demand(path(1, 1, 2), 1500);
    demand(path(2, 2, 2), 1000);
    assertThat(counts(plan()).stream().mapToInt(count -> count).sum()).isEqualTo(4);
    assertThat(counts(overbooked()).stream().mapToInt(count -> count).sum()).isEqualTo(expected);
  }

  @Test
  void overbookingLeavesCallsWithinASiteTheirInstances() {
    minInstances = 1;
    site(9, 1, FLAT);
    site(9, 3, FLAT);
    demand(path(1, 1, 1), 1500);
    assertThat(counts(overbooked())).containsExactly(2, 1);
  }

  @Property(seed = "2018", tries = 60)
  void smallProblemsGetTheFewestInstancesThatAnyPathsAllow(@ForAll long seed) {
    Random random = new Random(seed);
    IntStream.range(0, 3).forEach(i -> site(99, 0, FLAT));
    link(1, 3, 90);
    for (int entry = 1; entry <= 3; entry++) {
      for (int exit = 1; exit <= 3; exit++) {
        demand(path(entry, entry, exit), random.nextInt(900));
      }
    }
    assertThat(counts(plan()).stream().mapToInt(count -> count).sum())
        .isEqualTo(fewest(0, new double[4]));
    hosts.clear();
    demands.clear();
  }

  private int fewest(int next, double[] loadsPps) {
    if (next == demands.size()) {
      return (int) Arrays.stream(loadsPps).map(pps -> Math.ceil(pps / 1000)).sum();
    }
    return Problems.allPaths(demands.get(next).current().pair(), Problems.sites(1, 2, 3), 1)
        .filter(problem()::withinBound)
        .mapToInt(
            path -> {
              double[] with = loadsPps.clone();
              with[path.stages().get(0).number()] += demands.get(next).packetsPerSecond();
              return fewest(next + 1, with);
            })
        .min()
        .orElseThrow();
  }
}
