package org.scalims.traffic.schedule;

import java.util.SplittableRandom;

/**
 * How a site's arrivals are spread. Both kinds work on a scale where one unit is one expected user,
 * so that they hold across changes of rate.
 */
public enum Spacing {
  /** One arrival at a random point of each unit: a steady count, with sites in changing order. */
  EVEN,
  /** Independent arrivals: gaps are exponential with mean 1. */
  POISSON;

  /** The position of arrival number {@code index}, from 0, given that of the one before. */
  double position(long index, double previous, SplittableRandom random) {
    return switch (this) {
      case EVEN -> index + random.nextDouble();
      case POISSON -> previous - Math.log(1 - random.nextDouble());
    };
  }
}
