package org.scalims.local.pool;

import java.time.Duration;

/**
 * How fast flows come and go, and what follows from that. With arrivals at rate λ and each flow
 * ending at rate μ, n flows become after a time h
 *
 * <pre>
 * mean      n + (λ − μ n) w,  where w = (1 − exp(−μ h)) / μ
 * variance  (λ + μ n) w
 * </pre>
 */
public final class Turnover {
  private static final double ARRIVAL_MEMORY_SECONDS = 15;
  private static final double ENDING_MEMORY_SECONDS = 600;

  /**
   * A second with so many more arrivals than usual is no chance, and the rate follows it at once.
   */
  private static final double SURGE_DEVIATIONS = 5;

  /** Until flows have ended, it is as if a few had, after a minute each. */
  private static final double PRIOR_ENDS = 5;

  private static final double PRIOR_FLOW_SECONDS = 60 * PRIOR_ENDS;

  private int flows;
  private double arrivedThisSecond;
  private double arrivalsPerSecond;
  private double ends;
  private double flowSeconds;

  public void flowBegan() {
    flows++;
    arrivedThisSecond++;
  }

  /** Flows that would have begun, had there been room. */
  public void turnedAway(double count) {
    arrivedThisSecond += count;
  }

  public void flowEnded() {
    flows--;
    ends++;
  }

  public int flows() {
    return flows;
  }

  /** The standard deviation of the number of flows that will arrive within a time. */
  double arrivalSpread(Duration time) {
    return Math.sqrt(arrivalsPerSecond * time.toMillis() / 1000);
  }

  /** To be called once a second. */
  public void tick() {
    double excess = arrivedThisSecond - arrivalsPerSecond;
    boolean surge =
        excess > SURGE_DEVIATIONS * Math.sqrt(Fleet.FLOWS_PER_CALL * (arrivalsPerSecond + 1));
    arrivalsPerSecond += excess / (surge ? 2 : ARRIVAL_MEMORY_SECONDS);
    arrivedThisSecond = 0;
    ends -= ends / ENDING_MEMORY_SECONDS;
    flowSeconds += flows - flowSeconds / ENDING_MEMORY_SECONDS;
  }

  /** The share of the present flows that will outlast a time. */
  public double survival(Duration time) {
    return Math.exp(-endingRate() * time.toMillis() / 1000);
  }

  /** A change in the count of flows. */
  public record Growth(double mean, double variance) {}

  /** What {@code present} flows will grow by if they are joined by all new ones. */
  public Growth growth(int present, Duration time) {
    double mu = endingRate();
    double w = (1 - survival(time)) / mu;
    return new Growth(
        (arrivalsPerSecond - mu * present) * w, (arrivalsPerSecond + mu * present) * w);
  }

  private double endingRate() {
    return (ends + PRIOR_ENDS) / (flowSeconds + PRIOR_FLOW_SECONDS);
  }
}
