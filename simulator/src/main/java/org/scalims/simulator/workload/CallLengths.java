package org.scalims.simulator.workload;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Log-normal call lengths. A {@code sigma} of 0 makes every call last the mean. */
public record CallLengths(Duration mean, double sigma) {
  public static CallLengths heavyTailed(Duration mean) {
    return new CallLengths(mean, 1);
  }

  public static CallLengths fixed(Duration length) {
    return new CallLengths(length, 0);
  }

  /** exp(sigma Z) has the mean exp(sigma^2 / 2), which is divided out. */
  long drawMillis(RandomGenerator random) {
    double factor = Math.exp(sigma * random.nextGaussian() - sigma * sigma / 2);
    return Math.max(1, Math.round(mean.toMillis() * factor));
  }
}
