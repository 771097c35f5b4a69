package org.scalims.plugin;

import java.time.Instant;

/** Predicts one series that is never negative. Each series has a forecaster of its own. */
public interface Forecaster {
  /** Learns the mean of the interval that began at {@code start}. Intervals come in order. */
  void observe(Instant start, double mean);

  /** The expected mean of the interval that begins at {@code start}; 0 before any observation. */
  double forecast(Instant start);
}
