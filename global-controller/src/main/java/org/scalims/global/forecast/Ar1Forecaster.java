package org.scalims.global.forecast;

import java.time.Instant;
import org.apache.commons.math3.stat.StatUtils;
import org.apache.commons.math3.stat.descriptive.DescriptiveStatistics;
import org.scalims.plugin.Forecaster;

/**
 * The thesis's forecast: first-order autoregression over the last ten intervals.
 *
 * <pre>
 * forecast = max(0, mu + phi (u[t] - mu))
 * phi      = sum (u[i] - mu)(u[i-1] - mu) / sum (u[i] - mu)^2, or 0 when the series is flat
 * </pre>
 */
public final class Ar1Forecaster implements Forecaster {
  private static final int WINDOW_INTERVALS = 10;

  private final DescriptiveStatistics window = new DescriptiveStatistics(WINDOW_INTERVALS);

  @Override
  public void observe(Instant start, double mean) {
    window.addValue(mean);
  }

  @Override
  public double forecast(Instant start) {
    double[] u = window.getValues();
    if (u.length == 0) {
      return 0;
    }
    double mu = StatUtils.mean(u);
    double variance = StatUtils.populationVariance(u, mu);
    double covariance = 0;
    for (int i = 1; i < u.length; i++) {
      covariance += (u[i] - mu) * (u[i - 1] - mu) / u.length;
    }
    double phi = variance > 0 ? covariance / variance : 0;
    return Math.max(0, mu + phi * (u[u.length - 1] - mu));
  }
}
