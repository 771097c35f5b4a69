package org.scalims.global.forecast;

import java.util.Arrays;

/**
 * Simple guesses at the next value, each right for some kind of series: levels that follow at
 * different speeds, trends, medians, and each view of the seasons moved by how far the series has
 * lately been from it.
 */
final class Experts {
  private static final double[] LEVEL_RATES = {1, 0.5, 0.2, 0.05, 0.01};
  private static final double[] OFFSET_RATES = {1, 0.3, 0.06};
  private static final double[] TREND_RATES = {0.8, 0.15};
  private static final int[] MEDIAN_STEPS = {5, 25};
  private static final int RECENT_STEPS = 25;

  static final int COUNT =
      LEVEL_RATES.length
          + TREND_RATES.length
          + MEDIAN_STEPS.length
          + 1
          + Seasons.VIEWS * (OFFSET_RATES.length + 1);

  private final double[] levels = new double[LEVEL_RATES.length];
  private final double[] slopes = new double[TREND_RATES.length];
  private final double[][] offsets = new double[Seasons.VIEWS][OFFSET_RATES.length];
  private final long[] offsetSteps = new long[Seasons.VIEWS];

  /** The newest first. */
  private double[] recent = {};

  private long steps;

  /** Needs one value learnt. {@code usual} is from {@link Seasons#usual}. */
  double[] guesses(double[] usual) {
    double[] guesses = Arrays.copyOf(levels, COUNT);
    int next = levels.length;
    for (double slope : slopes) {
      // A trend in roots would turn the first step of a ramp into a parabola.
      guesses[next++] = Math.sqrt(Math.max(0, recent[0] * recent[0] + slope));
    }
    for (int length : MEDIAN_STEPS) {
      double[] sorted = Arrays.copyOf(recent, Math.min(length, recent.length));
      Arrays.sort(sorted);
      guesses[next++] = sorted[sorted.length / 2];
    }
    guesses[next++] = recent[Math.min(1, recent.length - 1)];
    for (int view = 0; view < usual.length; view++) {
      boolean known = offsetSteps[view] > 0 && !Double.isNaN(usual[view]);
      for (int i = 0; i < OFFSET_RATES.length; i++) {
        guesses[next++] = known ? usual[view] + offsets[view][i] : levels[i];
      }
      guesses[next++] = known ? usual[view] : levels[OFFSET_RATES.length];
    }
    Arrays.setAll(guesses, i -> Math.max(0, guesses[i]));
    return guesses;
  }

  void learn(double[] usual, double value) {
    if (steps > 0) {
      follow(slopes, TREND_RATES, value * value - recent[0] * recent[0], steps);
    }
    follow(levels, LEVEL_RATES, value, ++steps);
    for (int view = 0; view < usual.length; view++) {
      if (!Double.isNaN(usual[view])) {
        follow(offsets[view], OFFSET_RATES, value - usual[view], ++offsetSteps[view]);
      }
    }
    double[] older = recent;
    recent = new double[Math.min(RECENT_STEPS, older.length + 1)];
    Arrays.setAll(recent, i -> i == 0 ? value : older[i - 1]);
  }

  /** Exponential smoothing; a plain mean while there are too few values for the rate. */
  private static void follow(double[] averages, double[] rates, double value, long count) {
    for (int i = 0; i < averages.length; i++) {
      averages[i] += Math.max(rates[i], 1.0 / count) * (value - averages[i]);
    }
  }
}
