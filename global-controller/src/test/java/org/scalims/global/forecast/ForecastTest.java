package org.scalims.global.forecast;

import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.plugin.Forecaster;

class ForecastTest {
  private static final Pair PAIR = new Pair(new SiteId(1), new SiteId(2));

  private static double ar1(double... means) {
    Forecaster forecaster = new Ar1Forecaster();
    for (double mean : means) {
      forecaster.observe(EPOCH, mean);
    }
    return forecaster.forecast(EPOCH);
  }

  @Test
  void noHistoryMeansNoLoad() {
    assertThat(ar1()).isZero();
  }

  @Test
  void flatLoadStaysFlat() {
    assertThat(ar1(70)).isEqualTo(70);
    assertThat(ar1(0.1, 0.1, 0.1)).isCloseTo(0.1, within(1e-15));
    assertThat(ar1(0, 0, 0)).isZero();
  }

  @Test
  void rampIsDrawnTowardsItsMean() {
    // mu = 30, phi = 400 / 1000
    assertThat(ar1(10, 20, 30, 40, 50)).isCloseTo(38, within(1e-9));
  }

  @Test
  void alternatingLoadIsExpectedToTurn() {
    // mu = 50, phi = -7500 / 10000
    assertThat(ar1(0, 100, 0, 100)).isCloseTo(12.5, within(1e-9));
  }

  @Test
  void onlyTheLastTenIntervalsCount() {
    // mu = 5.5, phi = 57.75 / 82.5
    assertThat(ar1(9000, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)).isCloseTo(8.65, within(1e-9));
  }

  @Test
  void forecastIsNeverNegative() {
    // mu = 25, phi = -4375 / 10050: the formula gives -7.6
    assertThat(ar1(0, 30, 0, 30, 0, 30, 0, 60, 0, 100)).isZero();
  }

  @Test
  void intervalCountsAsTheMeanOfItsSamples() {
    PairSeries series = new PairSeries(Ar1Forecaster::new, 0);
    series.sample(PAIR, 10);
    series.sample(PAIR, 10);
    series.sample(PAIR, 40);
    assertThat(series.closeInterval(EPOCH, EPOCH)).isEqualTo(Map.of(PAIR, 20.0));
  }

  @Test
  void silentPairKeepsItsForecastForAWhileAndIsThenForgotten() {
    PairSeries series = new PairSeries(Ar1Forecaster::new, 1);
    series.sample(PAIR, 10);
    series.closeInterval(EPOCH, EPOCH);
    assertThat(series.closeInterval(EPOCH, EPOCH)).isEqualTo(Map.of(PAIR, 10.0));
    assertThat(series.closeInterval(EPOCH, EPOCH)).isEmpty();
  }
}
