package org.scalims.global.plugin;

import java.util.function.Supplier;
import org.scalims.common.deployment.Algorithm;
import org.scalims.common.deployment.Deployment;
import org.scalims.global.forecast.AdaptiveForecaster;
import org.scalims.global.forecast.Ar1Forecaster;
import org.scalims.global.forecast.Forecaster;
import org.scalims.global.placement.Planner;
import org.scalims.global.placement.ThesisPlanner;

/** A deployment's planner and forecasters. One thread at a time may use them. */
public final class Algorithms implements AutoCloseable {
  private final Deployment deployment;

  private Algorithms(Deployment deployment) {
    this.deployment = deployment;
  }

  public static Algorithms open(Deployment deployment) {
    return new Algorithms(deployment);
  }

  public Planner planner() {
    return new ThesisPlanner();
  }

  /** Gives a new forecaster for each series. */
  public Supplier<Forecaster> forecasters() {
    return deployment.scaling().forecaster().equals(Algorithm.AR1)
        ? Ar1Forecaster::new
        : AdaptiveForecaster::new;
  }

  @Override
  public void close() {}
}
