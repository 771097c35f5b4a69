package org.scalims.global.placement;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Problem.Demand;
import org.scalims.global.placement.Problem.Host;

/** Each demand's route of least delay. Demands that allow the same sites share the work. */
final class FastestRoutes {
  private final Map<Optional<Set<SiteId>>, ShortestRoutes> byAllowedSites = new HashMap<>();
  private final Problem problem;

  FastestRoutes(Problem problem) {
    this.problem = problem;
  }

  List<SiteId> of(Demand demand) {
    return within(demand.allowedSites()).of(demand.current().pair());
  }

  /** Whether the pair could meet the bound if it might enter every site. */
  boolean anyWithinBound(Pair pair) {
    return problem.withinBound(problem.delays().alongMs(within(Optional.empty()).of(pair)));
  }

  private ShortestRoutes within(Optional<Set<SiteId>> allowedSites) {
    return byAllowedSites.computeIfAbsent(
        allowedSites,
        allowed ->
            new ShortestRoutes(
                problem.delays(),
                problem.sites().stream()
                    .map(Host::id)
                    .filter(site -> allowed.isEmpty() || allowed.get().contains(site))
                    .toList(),
                problem.chain().size()));
  }
}
