package org.scalims.global.snapshot;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.scalims.common.Failure;
import org.scalims.common.Text;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.global.placement.Audit;
import org.scalims.global.placement.Plan;
import org.scalims.global.placement.Problem;
import org.scalims.plugin.Placement;
import org.scalims.plugin.Snapshot;

/** A problem, and what the sites that it mentions are called. */
public record NamedProblem(Problem problem, Map<SiteId, String> names) {
  public String name(SiteId site) {
    return requireNonNull(names.get(site));
  }

  List<String> names(Collection<SiteId> sites) {
    return sites.stream().map(this::name).toList();
  }

  Placement.Path path(ChainPath path) {
    return new Placement.Path(
        name(path.pair().entry()), name(path.pair().exit()), names(path.stages()));
  }

  /** The counts of the chain's functions, in its order. */
  Map<String, Integer> counts(Map<FunctionId, Integer> counts) {
    Map<String, Integer> named = new LinkedHashMap<>();
    problem
        .chain()
        .forEach(
            stage -> named.put(stage.function().name(), counts.getOrDefault(stage.function(), 0)));
    return named;
  }

  public Snapshot snapshot() {
    return SnapshotValue.of(this);
  }

  /**
   * Takes a plug-in's answer, in which anything may be missing.
   *
   * @throws Failure naming the first fault; see {@link Audit}
   */
  public Plan accept(@Nullable Placement placement, Supplier<Plan> reference) {
    Map<String, SiteId> ids = new HashMap<>();
    names.forEach((id, name) -> ids.put(name, id));
    Function<String, SiteId> site =
        name ->
            present(ids.get(name), "the site " + Text.quote(String.valueOf(name)) + " is unknown");
    Placement plan = present(placement, "there is no plan");
    Map<SiteId, Map<FunctionId, Integer>> counts = new HashMap<>();
    present(plan.instances(), "\"instances\" is missing")
        .forEach((name, each) -> counts.put(site.apply(name), functions(each)));
    List<ChainPath> paths = new ArrayList<>();
    for (Placement.Path path : present(plan.paths(), "\"paths\" is missing")) {
      List<String> stages =
          present(present(path, "a path is null").stages(), "a path has no \"stages\"");
      paths.add(
          new ChainPath(
              new Pair(site.apply(path.entry()), site.apply(path.exit())),
              stages.stream().map(site).toList()));
    }
    return new Audit(problem, this::name).check(counts, paths, reference);
  }

  private Map<FunctionId, Integer> functions(@Nullable Map<String, Integer> named) {
    Map<FunctionId, Integer> counts = new HashMap<>();
    present(named, "a site's counts are null")
        .forEach(
            (name, count) -> {
              FunctionId function = new FunctionId(String.valueOf(name));
              if (problem.chain().stream().noneMatch(stage -> stage.function().equals(function))) {
                throw new Failure("the function " + Text.quote(function.name()) + " is unknown");
              } else if (present(count, "a count is null") < 0) {
                throw new Failure("a count of " + function + " is negative");
              }
              counts.put(function, count);
            });
    return counts;
  }

  private static <T> T present(@Nullable T value, String otherwise) {
    if (value == null) {
      throw new Failure(otherwise);
    }
    return value;
  }
}
