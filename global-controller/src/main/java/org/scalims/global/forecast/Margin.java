package org.scalims.global.forecast;

import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * The smallest margin whose shortfall, over recent seconds, would have been within a share of the
 * load. The noise of a sum of calls grows as its square root, so a margin is {@code k
 * sqrt(expected)}, and the errors of all loads pool to find one k.
 */
final class Margin {
  /** One standard deviation of a Poisson number of flows, each of 50 packets a second. */
  private static final double FIRST_FACTOR = Math.sqrt(50);

  /** The first factor gives way to the measured one over this many intervals. */
  private static final int FIRST_INTERVALS = 8;

  private static final double MEMORY_ROUNDS = 60;

  /**
   * An error counts for at most this many typical ones, since a margin that could have met a surge
   * would be paid for long afterwards. It is fewer where sites meet surges themselves.
   */
  private static final double SURGE_ERRORS = 8;

  private static final double SURGE_ERRORS_WITH_HELP = 2;

  private static final int TYPICAL_INTERVALS = 25;

  /** Errors are binned by sign and logarithm, each bin some 6% wide. */
  private static final int BINS = 512;

  private static final double BINS_PER_E_FOLD = 16;

  private final double lossTarget;
  private final double surgeErrors;

  /** Per bin, faded sums: of sqrt(expected), and of the packets by which load exceeded expected. */
  private final double[] scales = new double[BINS];

  private final double[] excesses = new double[BINS];
  private final double[] misses =
      DoubleStream.generate(() -> FIRST_FACTOR).limit(TYPICAL_INTERVALS).toArray();
  private double packets;
  private long intervals;
  private double factor = FIRST_FACTOR;

  Margin(double lossTarget, boolean sitesMeetSurges) {
    surgeErrors = sitesMeetSurges ? SURGE_ERRORS_WITH_HELP : SURGE_ERRORS;
    this.lossTarget = lossTarget;
  }

  /** Packets a second to add; negative if the target allows for less than is expected. */
  double above(double expected) {
    return factor * Math.sqrt(expected);
  }

  /** Learns the seconds of one interval of one load. */
  void learn(double expected, double[] samples) {
    if (expected < 1) {
      return;
    }
    double scale = Math.sqrt(expected);
    double surge =
        surgeErrors * typicalError((Arrays.stream(samples).max().orElseThrow() - expected) / scale);
    for (double sample : samples) {
      double error = Math.min(surge, (sample - expected) / scale);
      int bin = bin(error);
      scales[bin] += scale;
      excesses[bin] += scale * error;
      packets += sample;
    }
  }

  /**
   * The shortfall of k is the largest, over the sets of highest errors, of {@code excess - k
   * scale}. So the least k that is within the allowance is the largest {@code (excess - allowance)
   * / scale}.
   */
  void closeRound() {
    double least = Double.NEGATIVE_INFINITY;
    double scale = 0;
    double excess = 0;
    double kept = 1 - 1 / MEMORY_ROUNDS;
    for (int bin = BINS - 1; bin >= 0; bin--) {
      scale += scales[bin];
      excess += excesses[bin];
      if (scale > 0) {
        least = Math.max(least, (excess - lossTarget * packets) / scale);
      }
      scales[bin] *= kept;
      excesses[bin] *= kept;
    }
    packets *= kept;
    if (scale >= 1) {
      double trust = Math.min(1, (double) intervals / FIRST_INTERVALS);
      factor = trust * least + (1 - trust) * FIRST_FACTOR;
    }
  }

  /** The median miss of the busiest second, this one included. */
  private double typicalError(double miss) {
    misses[(int) (intervals++ % TYPICAL_INTERVALS)] = Math.abs(miss);
    double[] sorted = misses.clone();
    Arrays.sort(sorted);
    return sorted[TYPICAL_INTERVALS / 2];
  }

  private static int bin(double error) {
    int fromMiddle = (int) Math.min(BINS / 2.0 - 1, BINS_PER_E_FOLD * Math.log1p(Math.abs(error)));
    return error < 0 ? BINS / 2 - 1 - fromMiddle : BINS / 2 + fromMiddle;
  }
}
