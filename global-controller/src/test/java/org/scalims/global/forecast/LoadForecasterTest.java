package org.scalims.global.forecast;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.deployment.DeploymentReader;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.common.yaml.YamlFile;

class LoadForecasterTest {
  private static final SiteId SITE = new SiteId(1);
  private static final Pair PAIR = new Pair(SITE, SITE);

  private LoadForecaster forecaster;
  private Instant now = Instant.parse("2027-01-01T00:00:00Z");

  private void given(String settings) {
    forecaster =
        LoadForecaster.of(
            DeploymentReader.read(YamlFile.parse("d", "sites: [{name: a, id: 1}]\n" + settings)),
            AdaptiveForecaster::new,
            List.of());
  }

  /** Plays a minute, and returns what is planned for the next. */
  private double minute(double[] seconds) {
    Instant start = now;
    for (double pps : seconds) {
      forecaster.sample(PAIR, pps, now);
      now = now.plusSeconds(1);
    }
    return forecaster.closeInterval(start, now).getOrDefault(PAIR, 0.0);
  }

  private double minute(double pps) {
    return minute(DoubleStream.generate(() -> pps).limit(60).toArray());
  }

  @ParameterizedTest
  @CsvSource({"0.1%, 0.001", "1%, 0.01"})
  void loadBeyondThePlanComesNearTheLossTarget(String target, double share) {
    given("scaling: {onSignalling: false, lossTarget: " + target + "}");
    Random random = new Random(1);
    double planned = 0;
    double offered = 0;
    double beyond = 0;
    for (int round = 0; round < 1000; round++) {
      double level = 10_000 + 1000 * random.nextGaussian();
      double[] seconds =
          DoubleStream.generate(() -> level + 300 * random.nextGaussian()).limit(60).toArray();
      for (int second = 0; round >= 100 && second < seconds.length; second++) {
        offered += seconds[second];
        beyond += Math.max(0, seconds[second] - planned);
      }
      planned = minute(seconds);
    }
    assertThat(beyond / offered).isBetween(share / 2, share * 1.5);
  }

  @Test
  void steadyLoadEarnsNoMargin() {
    given("");
    IntStream.range(0, 30).forEach(round -> minute(5000));
    assertThat(minute(5000)).isCloseTo(5000, withinPercentage(0.1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"default", "thesis"})
  void announcedPeakIsProvidedForAheadAndThenForgotten(String preset) {
    given(
        "scaling: {preset: "
            + preset
            + "}\nforecast: {peaks: [{site: a, start: 2027-01-01T09:20+09:00, duration: 5min, users: 400}]}");
    double[] planned =
        IntStream.range(0, 35)
            .mapToDouble(round -> minute(round >= 20 && round < 25 ? 19_000 : 1000))
            .toArray();
    assertThat(planned[17]).isLessThan(1100);
    assertThat(Arrays.copyOfRange(planned, 18, 24)).containsOnly(20_000);
    assertThat(planned[26]).isLessThan(1100);
  }
}
