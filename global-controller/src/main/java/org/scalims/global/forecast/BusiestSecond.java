package org.scalims.global.forecast;

import java.util.Arrays;
import org.scalims.common.model.PairLoad;

/**
 * Expects the highest load of the next interval. Calls outlast an interval, so its last second says
 * much that a forecast from its mean cannot; how much is learnt from the errors.
 */
final class BusiestSecond {
  private static final int GUESSES = 5;

  /**
   * At first the forecast counts only for what it foresees beyond noise: this is four deviations of
   * the root of a load of Poisson calls, whatever its size.
   */
  private static final double NOISE = 4 * Math.sqrt(2.0 * PairLoad.FLOW_PPS) / 2;

  private static final double MEMORY_INTERVALS = 300;
  private static final double CAUTION_INTERVALS = 30;

  private final Correction correction =
      new Correction(GUESSES, MEMORY_INTERVALS, CAUTION_INTERVALS);
  private double[] guesses = new double[GUESSES];
  private double anchor;

  /** From the forecast of the next interval's mean, and the seconds of the one that has ended. */
  double expect(double forecast, double[] seconds) {
    var summary = Arrays.stream(seconds).summaryStatistics();
    double last = seconds[seconds.length - 1];
    double rise = Math.max(0, last - seconds[0]);
    // In square roots, so that the busy hours do not drown what the quiet ones teach.
    guesses =
        Arrays.stream(
                new double[] {forecast, last, summary.getAverage(), summary.getMax(), last + rise})
            .map(Math::sqrt)
            .toArray();
    anchor = Math.max(Math.sqrt(last + rise), Math.sqrt(forecast) - NOISE);
    double root = Math.max(0, correction.of(anchor, guesses));
    return root * root;
  }

  /** Learns the seconds of the interval that was last expected. */
  void learn(double[] seconds) {
    correction.learn(anchor, guesses, Math.sqrt(Arrays.stream(seconds).max().orElseThrow()));
  }
}
