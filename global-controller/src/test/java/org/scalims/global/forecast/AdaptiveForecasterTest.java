package org.scalims.global.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.scalims.plugin.Forecaster;

class AdaptiveForecasterTest {
  private static final Instant MONDAY = Instant.parse("2024-01-01T00:00:00Z");

  private final Forecaster forecaster = new AdaptiveForecaster();

  private static Instant at(long minute) {
    return MONDAY.plus(Duration.ofMinutes(minute));
  }

  /** Open from nine to five on weekdays. */
  private static double office(long minute) {
    return minute / 1440 % 7 < 5 && minute % 1440 >= 540 && minute % 1440 < 1020 ? 400 : 10;
  }

  @Test
  void flatLoadIsForecastExactlyFromItsFirstStep() {
    assertThat(forecaster.forecast(at(0))).isZero();
    for (int minute = 0; minute < 50; minute++) {
      forecaster.observe(at(minute), 250);
      assertThat(forecaster.forecast(at(minute + 1))).isCloseTo(250, within(1e-3));
    }
  }

  @Test
  void rampIsFollowedWithinMinutes() {
    IntStream.range(0, 8).forEach(minute -> forecaster.observe(at(minute), 100.0 * minute));
    assertThat(forecaster.forecast(at(8))).isCloseTo(800, withinPercentage(3));
  }

  @Test
  void openingIsForeseenOnWeekdaysAloneDespiteGaps() {
    Random random = new Random(1);
    Map<Long, Double> atNine = new HashMap<>();
    for (long minute = 0; minute < 42 * 1440; minute += 30) {
      if (minute % 1440 == 540) {
        atNine.put(minute / 1440, forecaster.forecast(at(minute)));
      }
      if (random.nextInt(10) > 0) {
        forecaster.observe(
            at(minute), office(minute) + Math.sqrt(office(minute)) * random.nextDouble());
      }
    }
    assertThat(atNine.get(39L)).as("Friday").isBetween(330.0, 470.0);
    assertThat(atNine.get(40L)).as("Saturday").isLessThan(40);
  }

  @Test
  void coarseHistoryTeachesFineIntervalsTheRhythm() {
    for (long minute = 0; minute < 14 * 1440; minute += 15) {
      forecaster.observe(at(minute), office(minute));
    }
    for (long minute = 14 * 1440; minute < 15 * 1440 + 540; minute++) {
      forecaster.observe(at(minute), office(minute));
    }
    assertThat(forecaster.forecast(at(15 * 1440 + 540))).isGreaterThan(200);
  }

  @Property(seed = "2018", tries = 100)
  void forecastIsAlwaysAFiniteLoad(@ForAll long seed) {
    Random random = new Random(seed);
    Forecaster fresh = new AdaptiveForecaster();
    long minute = 0;
    for (int step = 0; step < 60; step++) {
      fresh.observe(at(minute), random.nextBoolean() ? 0 : Math.pow(10, random.nextInt(13)));
      minute += random.nextInt(10) == 0 ? random.nextInt(100_000) : random.nextInt(3);
      assertThat(fresh.forecast(at(minute))).isFinite().isNotNegative();
    }
  }
}
