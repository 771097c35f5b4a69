package org.scalims.global.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.scalims.global.placement.Problems.function;
import static org.scalims.global.placement.Problems.host;
import static org.scalims.global.placement.Problems.pair;
import static org.scalims.global.placement.Problems.sites;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Problem.Demand;
import org.scalims.global.placement.Problem.Host;
import org.scalims.global.placement.Problem.Stage;

/** Instances handle 100 packets/s, hops take 50 ms unless a test says so, and the bound is 250. */
class ThesisPlannerTest {
  private static final int ROOMY = 99;

  private final Map<Pair, Double> delaysMs = new HashMap<>();

  private Problem problem(List<Demand> demands, Host... hosts) {
    for (Host from : hosts) {
      for (Host to : hosts) {
        delaysMs.putIfAbsent(new Pair(from.id(), to.id()), 50.0);
      }
    }
    List<Stage> chain =
        IntStream.range(0, hosts[0].instances().size())
            .mapToObj(stage -> new Stage(function(stage), 100))
            .toList();
    return new Problem(chain, List.of(hosts), demands, new Delays(delaysMs), 250, 200, 1);
  }

  private Plan plan(Demand demand, Host... hosts) {
    return new ThesisPlanner().plan(problem(List.of(demand), hosts));
  }

  private static Demand demand(Pair pair, double pps, int... stages) {
    return new Demand(new ChainPath(pair, sites(stages)), pps, false, Optional.empty(), List.of());
  }

  private static List<Integer> counts(Plan plan, int site) {
    return List.copyOf(plan.instances().get(new SiteId(site)).values());
  }

  private static List<SiteId> stages(Plan plan) {
    return plan.paths().get(0).stages();
  }

  @Test
  void pathThatStillServesIsKeptAndUnusedInstancesAreGivenUp() {
    Plan plan = plan(demand(pair(1, 2), 150, 1, 2), host(1, ROOMY, 5, 5), host(2, ROOMY, 5, 5));
    assertThat(stages(plan)).isEqualTo(sites(1, 2));
    assertThat(counts(plan, 1)).containsExactly(2, 1);
    assertThat(counts(plan, 2)).containsExactly(1, 2);
  }

  @Test
  void spareInstancesInAThirdSiteAreUsedBeforeAnyIsStarted() {
    Plan plan =
        plan(
            demand(pair(1, 2), 300, 1, 1),
            host(1, ROOMY, 3, 1),
            host(2, ROOMY, 1, 1),
            host(3, ROOMY, 1, 3));
    assertThat(stages(plan)).isEqualTo(sites(1, 3));
  }

  @Test
  void instancesAreStartedWhenTheSpareOnesAreTooFarAway() {
    delaysMs.put(pair(1, 3), 201.0);
    Plan plan =
        plan(demand(pair(1, 2), 300, 1), host(1, ROOMY, 1), host(2, ROOMY, 1), host(3, ROOMY, 3));
    assertThat(stages(plan)).isEqualTo(sites(1));
    assertThat(counts(plan, 1)).containsExactly(3);
  }

  @Test
  void slowDirectLinkIsAvoidedThroughAThirdSite() {
    delaysMs.put(pair(1, 2), 400.0);
    Plan plan =
        plan(demand(pair(1, 2), 10, 1), host(1, ROOMY, 1), host(2, ROOMY, 1), host(3, ROOMY, 1));
    assertThat(stages(plan)).isEqualTo(sites(3));
    assertThat(plan.shortfalls()).isEmpty();
  }

  @Test
  void routeNeedingMoreWaypointsThanStagesIsNotTaken() {
    delaysMs.putAll(Map.of(pair(1, 2), 400.0, pair(1, 4), 400.0, pair(3, 2), 300.0));
    Plan plan =
        plan(
            demand(pair(1, 2), 10, 1),
            host(1, ROOMY, 1),
            host(2, ROOMY, 1),
            host(3, ROOMY, 1),
            host(4, ROOMY, 1));
    assertThat(stages(plan)).isEqualTo(sites(3));
    assertThat(plan.shortfalls()).containsExactly(new Shortfall.TooSlow(pair(1, 2), 350));
  }

  @Test
  void fixedPathTakesItsCapacityFirst() {
    Demand pinned =
        new Demand(new ChainPath(pair(2, 1), sites(1)), 100, true, Optional.empty(), List.of());
    Plan plan =
        new ThesisPlanner()
            .plan(
                problem(
                    List.of(demand(pair(1, 2), 100, 1), pinned),
                    host(1, ROOMY, 1),
                    host(2, ROOMY, 1)));
    assertThat(plan.paths()).containsExactly(new ChainPath(pair(1, 2), sites(2)), pinned.current());
  }

  @Test
  void fullSiteSharesItsRoomAmongTheStages() {
    Plan plan = plan(demand(pair(1, 1), 500, 1, 1), host(1, 6, 1, 1));
    assertThat(counts(plan, 1)).containsExactly(3, 3);
    assertThat(plan.shortfalls()).contains(new Shortfall.Capped(new SiteId(1), function(0), 5, 3));
  }

  /** The thesis's example: (1, 2, 4, 2, 5) has a loop. */
  private List<SiteId> mendLoop(int secondStageInSiteTwo) {
    Demand demand = demand(pair(1, 5), 300, 1, 1, 1);
    Problem problem =
        problem(
            List.of(demand),
            host(1, ROOMY, 1, 1, 1),
            host(2, ROOMY, 3, secondStageInSiteTwo, 5),
            host(3, ROOMY, 1, 1, 4),
            host(4, ROOMY, 1, 4, 1),
            host(5, ROOMY, 1, 1, 9));
    return new PathSearch(problem, new Ledger(problem), demand).extend(sites(2, 4));
  }

  @Test
  void loopIsFoldedIntoTheSiteWhereItStartsWhenThatCostsNoMore() {
    assertThat(mendLoop(3)).isEqualTo(sites(2, 2, 2));
  }

  @Test
  void loopIsDivertedToTheNextRoomiestSiteWhenThatStartsFewerInstances() {
    assertThat(mendLoop(1)).isEqualTo(sites(2, 4, 3));
  }

  @Test
  void cscfsAreSizedForThePairsTheyServe() {
    Map<Pair, Double> load = Map.of(pair(1, 2), 400.0, pair(2, 1), 300.0, pair(2, 2), 350.0);
    assertThat(Sizing.pCscfs(new SiteId(1), load, 500)).isEqualTo(2);
    assertThat(Sizing.pCscfs(new SiteId(2), load, 500)).isEqualTo(3);
    assertThat(Sizing.pCscfs(new SiteId(3), load, 500)).isEqualTo(1);
    assertThat(Sizing.sCscfs(load, 200)).isEqualTo(6);
  }

  @Test
  void roundingErrorStartsNoInstance() {
    assertThat(Sizing.instancesFor(0.1 + 0.2, 0.3)).isEqualTo(1);
  }
}
