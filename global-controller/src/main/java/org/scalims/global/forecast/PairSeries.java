package org.scalims.global.forecast;

import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.commons.math3.stat.descriptive.moment.Mean;
import org.scalims.common.model.Pair;
import org.scalims.plugin.Forecaster;

/** One quantity, for every pair: averages each interval's samples and forecasts from the means. */
public final class PairSeries {
  /** A silent site may only be cut off from here, and still send its calls through the others. */
  public static final int SILENT_LOAD_INTERVALS = 10;

  private static final class Series {
    final Forecaster forecaster;
    final Mean samples = new Mean();
    long silentIntervals;

    Series(Forecaster forecaster) {
      this.forecaster = forecaster;
    }

    void closeInterval(Instant start) {
      if (samples.getN() == 0) {
        silentIntervals++;
      } else {
        silentIntervals = 0;
        forecaster.observe(start, samples.getResult());
        samples.clear();
      }
    }
  }

  private final Map<Pair, Series> byPair = new HashMap<>();
  private final Supplier<Forecaster> forecasters;
  private final long maxSilentIntervals;

  /**
   * An interval without samples is a gap, never a zero. A pair is forgotten after more than {@code
   * maxSilentIntervals} of them in a row.
   */
  public PairSeries(Supplier<Forecaster> forecasters, long maxSilentIntervals) {
    this.forecasters = forecasters;
    this.maxSilentIntervals = maxSilentIntervals;
  }

  public void sample(Pair pair, double value) {
    byPair.computeIfAbsent(pair, unused -> new Series(forecasters.get())).samples.increment(value);
  }

  /** Ends the interval from {@code start} to {@code end}, and forecasts the next. */
  public Map<Pair, Double> closeInterval(Instant start, Instant end) {
    byPair.values().forEach(series -> series.closeInterval(start));
    byPair.values().removeIf(series -> series.silentIntervals > maxSilentIntervals);
    Map<Pair, Double> forecasts = new HashMap<>();
    byPair.forEach((pair, series) -> forecasts.put(pair, series.forecaster.forecast(end)));
    return Collections.unmodifiableMap(forecasts);
  }
}
