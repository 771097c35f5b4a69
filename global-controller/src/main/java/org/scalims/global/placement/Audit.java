package org.scalims.global.placement;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.scalims.common.Failure;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/** Holds a plan from outside to what {@link Planner} promises. */
public final class Audit {
  private final Problem problem;
  private final Function<SiteId, String> names;
  private final Set<SiteId> hosts;

  public Audit(Problem problem, Function<SiteId, String> names) {
    this.problem = problem;
    this.names = names;
    hosts = problem.sites().stream().map(Problem.Host::id).collect(Collectors.toSet());
  }

  /**
   * The plan with its shortfalls. It may miss the bound only for the pairs that {@code reference}
   * does, and lack no more instances.
   *
   * @throws Failure naming the first fault
   */
  public Plan check(
      Map<SiteId, Map<FunctionId, Integer>> counts,
      List<ChainPath> paths,
      Supplier<Plan> reference) {
    Map<Pair, ChainPath> byPair = new HashMap<>();
    for (ChainPath path : paths) {
      require(byPair.put(path.pair(), path) == null, path.pair(), "has two paths");
    }
    Tally tally = new Tally(problem, new FastestRoutes(problem));
    for (Problem.Demand demand : problem.demands()) {
      ChainPath path = byPair.remove(demand.current().pair());
      require(path != null, demand.current().pair(), "has no path");
      checkPath(demand, requireNonNull(path));
      tally.choose(demand, path);
    }
    byPair.keySet().forEach(pair -> require(false, pair, "has a path but no demand"));
    Plan plan = tally.plan(host -> granted(host, counts.getOrDefault(host.id(), Map.of())));
    if (!plan.shortfalls().isEmpty()) {
      List<Shortfall> excused = reference.get().shortfalls();
      Set<Pair> mayBeLate =
          excused.stream()
              .flatMap(shortfall -> latePair(shortfall).stream())
              .collect(Collectors.toSet());
      boolean mayLack = lacking(plan.shortfalls()) <= lacking(excused);
      for (Shortfall shortfall : plan.shortfalls()) {
        if (!latePair(shortfall).map(mayBeLate::contains).orElse(mayLack)) {
          throw new Failure("it falls short needlessly: " + shortfall.describe(names));
        }
      }
    }
    return plan;
  }

  private static long lacking(List<Shortfall> shortfalls) {
    return shortfalls.stream()
        .mapToLong(
            shortfall ->
                shortfall instanceof Shortfall.Capped capped
                    ? capped.needed() - capped.granted()
                    : 0)
        .sum();
  }

  private static Optional<Pair> latePair(Shortfall shortfall) {
    if (shortfall instanceof Shortfall.TooSlow slow) {
      return Optional.of(slow.pair());
    }
    return shortfall instanceof Shortfall.Confined confined
        ? Optional.of(confined.pair())
        : Optional.empty();
  }

  private void checkPath(Problem.Demand demand, ChainPath path) {
    Pair pair = path.pair();
    if (demand.fixed()) {
      require(path.equals(demand.current()), pair, "must keep its path");
      return;
    }
    require(
        path.stages().size() == problem.chain().size(),
        pair,
        "needs a site for each of " + problem.chain().size() + " stages");
    require(path.loopFree(), pair, "returns to a site that it has left");
    require(hosts.containsAll(path.stages()), pair, "has a stage in a site that takes no part");
    require(path.stages().stream().allMatch(demand::allows), pair, "enters a site that it may not");
  }

  private int[] granted(Problem.Host host, Map<FunctionId, Integer> counts) {
    int[] granted =
        problem.chain().stream()
            .mapToInt(
                stage -> Math.max(problem.minInstances(), counts.getOrDefault(stage.function(), 0)))
            .toArray();
    if (IntStream.of(granted).asLongStream().sum() > host.maxInstances()) {
      throw new Failure(
          names.apply(host.id()) + " holds at most " + host.maxInstances() + " instances");
    }
    return granted;
  }

  private void require(boolean holds, Pair pair, String otherwise) {
    if (!holds) {
      throw new Failure(
          names.apply(pair.entry()) + " to " + names.apply(pair.exit()) + " " + otherwise);
    }
  }
}
