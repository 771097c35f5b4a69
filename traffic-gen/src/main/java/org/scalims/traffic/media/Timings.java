package org.scalims.traffic.media;

import org.HdrHistogram.Histogram;

/** Times of up to a minute, kept to three digits in fixed memory. Safe for any thread. */
public final class Timings {
  private static final long MAX_MICROS = 60_000_000;

  private final Histogram micros = new Histogram(MAX_MICROS, 3);

  public synchronized void addNanos(long nanos) {
    micros.recordValue(Math.min(nanos / 1000, MAX_MICROS));
  }

  public synchronized boolean isEmpty() {
    return micros.getTotalCount() == 0;
  }

  public synchronized double percentileMillis(double percent) {
    return micros.getValueAtPercentile(percent) / 1e3;
  }
}
