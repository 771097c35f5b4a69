package org.scalims.common.deployment;

import java.time.Duration;

/**
 * How the service scales.
 *
 * @param bufferIntervals how long an unused instance stays warm
 * @param maxDelay the bound on a path's one-way delay
 * @param headroom the share of capacity, and of each overload threshold, that scaling keeps free
 * @param proactive whether rounds set counts and paths
 * @param reactive whether a site adds an instance when most are overloaded
 * @param dropsSignal whether drops count as a sign of overload
 */
public record Scaling(
    Duration interval,
    int bufferIntervals,
    Duration maxDelay,
    double headroom,
    boolean proactive,
    boolean reactive,
    boolean dropsSignal) {
  public static final Scaling DEFAULT =
      new Scaling(Duration.ofSeconds(50), 10, Duration.ofMillis(250), 0.2, true, true, true);

  /** The thesis's behaviour: no headroom, and three signals. */
  public static final Scaling THESIS =
      new Scaling(
          DEFAULT.interval, DEFAULT.bufferIntervals, DEFAULT.maxDelay, 0, true, true, false);

  /** What is left of a capacity or a threshold once the headroom is set aside. */
  public double usable(double limit) {
    return limit * (1 - headroom);
  }
}
