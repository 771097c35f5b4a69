package org.scalims.global.forecast;

import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;
import org.scalims.common.model.Pair;
import org.scalims.plugin.Forecaster;

/** The thesis's way: each pair is forecast alone, from its intervals' means, with no margin. */
final class PerPairLoad implements LoadForecaster {
  private final PairSeries series;

  PerPairLoad(Supplier<Forecaster> forecasters) {
    series = new PairSeries(forecasters, PairSeries.SILENT_LOAD_INTERVALS);
  }

  @Override
  public void sample(Pair pair, double packetsPerSecond, Instant at) {
    series.sample(pair, packetsPerSecond);
  }

  @Override
  public Map<Pair, Double> closeInterval(Instant start, Instant end) {
    return series.closeInterval(start, end);
  }
}
