package org.scalims.simulator.study;

import java.util.Locale;
import java.util.OptionalDouble;
import org.apache.commons.math3.distribution.TDistribution;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A mean over seeds. {@code ci95} is half the width of its 95% confidence interval, by Student's t;
 * one seed gives none.
 */
public record Estimate(double mean, OptionalDouble ci95) {
  static Estimate of(double[] values) {
    int count = values.length;
    return new Estimate(
        StatUtils.mean(values),
        count < 2
            ? OptionalDouble.empty()
            : OptionalDouble.of(
                new TDistribution(count - 1.0).inverseCumulativeProbability(0.975)
                    * Math.sqrt(StatUtils.variance(values) / count)));
  }

  public String format(int decimals) {
    String number = "%." + decimals + "f";
    return String.format(Locale.ROOT, number, mean)
        + (ci95.isPresent() ? String.format(Locale.ROOT, " ± " + number, ci95.getAsDouble()) : "");
  }
}
