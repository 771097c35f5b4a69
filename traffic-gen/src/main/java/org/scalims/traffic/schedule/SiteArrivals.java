package org.scalims.traffic.schedule;

import java.util.Optional;
import java.util.SplittableRandom;

/** Draws one site's arrivals in order, by inverting its cumulative count of expected users. */
final class SiteArrivals {
  private final SiteLoad load;
  private final Spacing spacing;
  private final SplittableRandom random;
  private long drawn;
  private double position;
  private int step;
  private double usersBeforeStep;

  SiteArrivals(SiteLoad load, Spacing spacing, SplittableRandom random) {
    this.load = load;
    this.spacing = spacing;
    this.random = random;
  }

  Optional<Arrival> next() {
    position = spacing.position(drawn++, position, random);
    for (; step < load.usersPerSecond().size(); step++) {
      double usersInStep = load.usersPerSecond().get(step) * load.stepSeconds();
      if (position < usersBeforeStep + usersInStep) {
        double steps = step + (position - usersBeforeStep) / usersInStep;
        return Optional.of(
            new Arrival(
                load.start().plusNanos((long) (steps * load.step().toNanos())), load.site()));
      }
      usersBeforeStep += usersInStep;
    }
    return Optional.empty();
  }
}
