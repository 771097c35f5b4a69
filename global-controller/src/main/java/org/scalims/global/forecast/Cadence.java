package org.scalims.global.forecast;

import java.util.Arrays;

/** Finds a series' step from its times: the median of the last few distances, so gaps drop out. */
final class Cadence {
  private static final int DISTANCES = 5;
  private static final double MIN_STEP_MINUTES = 1.0 / 60;
  private static final double MAX_STEP_MINUTES = 24 * 60;

  private final double[] distances = new double[DISTANCES];
  private long count;
  private double last = Double.NaN;
  private double stepMinutes = 1;
  private double shortestMinutes;

  /** Returns whether the step has just become less than half of any before. */
  boolean note(double minute) {
    if (minute > last) {
      distances[(int) (count++ % DISTANCES)] = minute - last;
      double[] sorted = Arrays.copyOf(distances, (int) Math.min(count, DISTANCES));
      Arrays.sort(sorted);
      double median = sorted[(sorted.length - 1) / 2];
      stepMinutes = Math.max(MIN_STEP_MINUTES, Math.min(MAX_STEP_MINUTES, median));
    }
    last = minute;
    boolean quickened = count > 1 && stepMinutes < shortestMinutes / 2;
    shortestMinutes = count > 1 ? Math.min(shortestMinutes, stepMinutes) : stepMinutes;
    return quickened;
  }

  double stepMinutes() {
    return stepMinutes;
  }
}
