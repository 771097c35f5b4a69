package org.scalims.simulator.workload;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.scalims.common.csv.CsvFile;
import org.scalims.common.model.PairLoad;
import org.scalims.common.model.SiteId;
import org.scalims.common.yaml.Value;
import org.scalims.simulator.engine.Call;

/** Calls that a file lists one by one. A seed only draws the lengths that it does not give. */
record CallRecords(
    List<String> regions, Instant start, Duration length, List<Entry> entries, CallLengths lengths)
    implements Traffic {
  private static final long HISTORY_STEP_MILLIS = Duration.ofMinutes(5).toMillis();
  private static final Duration MAX_HISTORY = Duration.ofDays(366);

  /** The parties are indexes of regions. {@code seconds} is NaN if the file has no durations. */
  record Entry(long epochMillis, double seconds, int caller, int callee) {}

  static Workload read(
      CsvFile file,
      long[] starts,
      Optional<double[]> seconds,
      Regions regions,
      CallFile.Settings settings) {
    if (settings.scale() != 1) {
      throw file.failure("it lists single calls, which --scale cannot multiply");
    }
    List<Entry> all = new ArrayList<>();
    for (int row = 0; row < starts.length; row++) {
      double length = seconds.isPresent() ? seconds.get()[row] : Double.NaN;
      if (seconds.isEmpty() || length > 0) {
        all.add(new Entry(starts[row], length, regions.caller(row), regions.callee(row)));
      }
    }
    if (all.isEmpty()) {
      throw file.failure("no call has a duration above 0");
    }
    all.sort(Comparator.comparingLong(Entry::epochMillis));
    Duration mean = settings.lengths().mean();
    Instant end =
        Instant.ofEpochMilli(all.get(all.size() - 1).epochMillis())
            .plusSeconds(1)
            .truncatedTo(ChronoUnit.SECONDS);
    Window window =
        Window.of(
            Instant.ofEpochMilli(all.get(0).epochMillis()).truncatedTo(ChronoUnit.SECONDS),
            end,
            settings.last());
    Map<Boolean, List<Entry>> played =
        all.stream()
            .collect(
                Collectors.partitioningBy(
                    entry -> entry.epochMillis() >= window.start().toEpochMilli()));

    List<String> notes = new ArrayList<>(window.notes());
    if (all.size() < starts.length) {
      notes.add(
          (starts.length - all.size())
              + " of "
              + starts.length
              + " rows have no duration, and are left out as unanswered.");
    }
    if (seconds.isEmpty()) {
      notes.add(
          "No column gives durations, so calls last "
              + Value.spell(mean)
              + " on average; --duration-column names one.");
    }
    if (!regions.named()) {
      notes.add(Regions.NONE_NOTE);
    }
    List<Entry> entries = requireNonNull(played.get(true));
    return new Workload(
        new CallRecords(
            regions.names(),
            window.start(),
            window.length().plus(meanLength(entries, mean)),
            entries,
            settings.lengths()),
        1,
        window.warmUp(),
        history(requireNonNull(played.get(false)), regions.names(), window.start(), mean),
        notes);
  }

  private static double seconds(Entry entry, Duration otherwise) {
    return Double.isNaN(entry.seconds()) ? otherwise.toMillis() / 1000.0 : entry.seconds();
  }

  private static Duration meanLength(List<Entry> entries, Duration otherwise) {
    return Duration.ofSeconds(
        (long)
            Math.ceil(
                entries.stream()
                    .mapToDouble(entry -> seconds(entry, otherwise))
                    .average()
                    .orElse(0)));
  }

  /** Each party's packets are booked to the step in which its call began. */
  private static Map<String, NavigableMap<Instant, Double>> history(
      List<Entry> past, List<String> regions, Instant until, Duration mean) {
    if (past.isEmpty()) {
      return Map.of();
    }
    long steps =
        Math.min(MAX_HISTORY.toMillis(), until.toEpochMilli() - past.get(0).epochMillis())
            / HISTORY_STEP_MILLIS;
    long first = until.toEpochMilli() - steps * HISTORY_STEP_MILLIS;
    double[][] pps = new double[regions.size()][(int) steps];
    for (Entry entry : past) {
      if (entry.epochMillis() >= first) {
        int step = (int) ((entry.epochMillis() - first) / HISTORY_STEP_MILLIS);
        double share = PairLoad.FLOW_PPS * seconds(entry, mean) * 1000 / HISTORY_STEP_MILLIS;
        pps[entry.caller()][step] += share;
        pps[entry.callee()][step] += share;
      }
    }
    Map<String, NavigableMap<Instant, Double>> history = new HashMap<>();
    for (int region = 0; region < regions.size(); region++) {
      NavigableMap<Instant, Double> series = new TreeMap<>();
      for (int step = 0; step < steps; step++) {
        series.put(Instant.ofEpochMilli(first + step * HISTORY_STEP_MILLIS), pps[region][step]);
      }
      history.put(regions.get(region), series);
    }
    return history;
  }

  @Override
  public Iterable<Call> calls(Function<String, SiteId> siteOfRegion, int seed) {
    List<SiteId> sites = regions.stream().map(siteOfRegion).toList();
    return () -> {
      SplittableRandom random = new SplittableRandom(seed);
      return entries.stream()
          .map(
              entry ->
                  new Call(
                      entry.epochMillis() - start.toEpochMilli(),
                      Double.isNaN(entry.seconds())
                          ? lengths.drawMillis(random)
                          : Math.round(1000 * entry.seconds()),
                      sites.get(entry.caller()),
                      sites.get(entry.callee())))
          .iterator();
    };
  }
}
