package org.scalims.simulator.bench;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.scalims.common.csv.TimeSeries;
import org.scalims.simulator.workload.PairedUsers;

/**
 * Arrivals in one place, in any unit.
 *
 * @param counts by the start of their step on the local clock, read as if it were UTC
 */
public record Trace(String name, Duration step, NavigableMap<Instant, Double> counts) {
  private static final Duration GENERATED_STEP = Duration.ofMinutes(5);
  private static final int GENERATED_DAYS = 15;

  public static Trace read(Path file) {
    TimeSeries series = TimeSeries.read(file, ZoneOffset.UTC);
    return new Trace(file.toString(), series.step(), series.loads());
  }

  /**
   * Two weeks and a Monday of office traffic: a morning and an afternoon peak, a smaller one in the
   * evening, and half as much at weekends. Each day's level and each step vary by 5%.
   */
  public static Trace generated(int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    NavigableMap<Instant, Double> counts = new TreeMap<>();
    for (int day = 0; day < GENERATED_DAYS; day++) {
      double level = (day % 7 < 5 ? 1 : 0.5) * noise(random);
      Instant midnight = PairedUsers.UNDATED.plus(Duration.ofDays(day));
      for (Duration time = Duration.ZERO; time.toDays() < 1; time = time.plus(GENERATED_STEP)) {
        double hour = time.toMinutes() / 60.0;
        double shape =
            0.03 + bell(hour, 10.5, 1.8) + 0.85 * bell(hour, 15, 2) + 0.3 * bell(hour, 19.5, 1.6);
        counts.put(midnight.plus(time), level * shape * noise(random));
      }
    }
    return new Trace("a generated daily curve", GENERATED_STEP, counts);
  }

  /**
   * The mean count per step over a span that is no longer than a step, or holds several. Missing
   * steps are zero.
   */
  double countDuring(Instant from, Duration span) {
    if (span.compareTo(step) > 0) {
      double total =
          counts.subMap(from, from.plus(span)).values().stream().mapToDouble(count -> count).sum();
      return total * step.toMillis() / span.toMillis();
    }
    Map.Entry<Instant, Double> row = counts.floorEntry(from);
    return row != null && from.isBefore(row.getKey().plus(step)) ? row.getValue() : 0;
  }

  private static double bell(double hour, double peakHour, double widthHours) {
    return Math.exp(-Math.pow((hour - peakHour) / widthHours, 2) / 2);
  }

  private static double noise(SplittableRandom random) {
    return Math.exp(0.05 * random.nextGaussian());
  }
}
