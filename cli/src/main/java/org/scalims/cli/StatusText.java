package org.scalims.cli;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scalims.common.api.Status;
import org.scalims.common.api.Status.PathView;
import org.scalims.common.api.Status.SiteView;
import org.scalims.common.model.InstanceState;
import org.scalims.common.yaml.Value;

/** The status as tables: one row for each site, and one for each pair. */
final class StatusText {
  private StatusText() {}

  static String of(Status status) {
    String summary =
        String.format(
            Locale.ROOT,
            "Interval %d (%s s each). Calls: %d. Media instances: %d working, %d buffered, %d started.\n",
            status.interval(),
            Value.plain(status.intervalSeconds()),
            status.calls(),
            status.instances().working(),
            status.instances().buffered(),
            status.instances().started());
    return summary + "\n" + sites(status.sites()) + paths(status.paths());
  }

  private static Table sites(List<SiteView> sites) {
    List<String> functions =
        sites.stream().flatMap(site -> site.instances().keySet().stream()).distinct().toList();
    Table table =
        new Table(
            Stream.concat(Stream.of("site", "health", "calls"), functions.stream())
                .map(heading -> heading.toUpperCase(Locale.ROOT))
                .toArray(String[]::new));
    for (SiteView site : sites) {
      table.add(
          Stream.concat(
                  Stream.of(site.name(), site.health().label(), Integer.toString(site.calls())),
                  functions.stream()
                      .map(function -> counts(site.instances().getOrDefault(function, Map.of()))))
              .toArray());
    }
    return table;
  }

  /** The working instances, then those in other states: {@code 2 +1 buffered}. */
  private static String counts(Map<String, Integer> byState) {
    if (byState.isEmpty()) {
      return "-";
    }
    Map<String, Integer> others = new TreeMap<>(byState);
    others.remove(InstanceState.WORKING.label());
    return byState.getOrDefault(InstanceState.WORKING.label(), 0)
        + others.entrySet().stream()
            .map(state -> " +" + state.getValue() + " " + state.getKey())
            .collect(Collectors.joining());
  }

  private static String paths(List<PathView> paths) {
    Table table = new Table("ENTRY", "EXIT", "STAGES", "FORECAST", "DELAY");
    for (PathView path : paths) {
      table.add(
          path.entry(),
          path.exit(),
          String.join(" > ", path.stages()),
          Math.round(path.forecastPps()) + " pps",
          delay(path));
    }
    return paths.isEmpty() ? "" : "\n" + table;
  }

  private static String delay(PathView path) {
    if (path.delayMs().isEmpty()) {
      return "unknown";
    }
    return Math.round(path.delayMs().getAsDouble())
        + " ms"
        + (path.withinBound() ? "" : ", over the bound");
  }
}
