package org.scalims.global.forecast;

import java.time.Instant;

/** Follows the level of a series. */
public final class AdaptiveForecaster implements Forecaster {
  private double level;

  @Override
  public void observe(Instant start, double mean) {
    level = mean;
  }

  @Override
  public double forecast(Instant start) {
    return level;
  }
}
