package org.scalims.simulator.engine;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;

/**
 * Kubernetes' Horizontal Pod Autoscaler with its default behaviour, for one function in one site:
 * desired = ceil(load / target per pod). It is given the exact load of the last second, even beyond
 * capacity, which is more than a metrics server knows.
 */
final class PodAutoscaler {
  static final Duration PERIOD = Duration.ofSeconds(15);
  private static final double TOLERANCE = 0.1;
  private static final long WINDOW_PERIODS = Duration.ofMinutes(5).dividedBy(PERIOD);
  private static final int MIN_STEP = 4;

  private final double targetPps;
  private final Deque<Integer> recommendations = new ArrayDeque<>();

  PodAutoscaler(double targetPps) {
    this.targetPps = targetPps;
  }

  /** To be called once a period. */
  int replicas(int current, double loadPps) {
    double needed = loadPps / targetPps;
    int desired =
        Math.abs(needed / current - 1) <= TOLERANCE
            ? current
            : (int) Math.max(1, Math.ceil(needed));
    recommendations.add(desired);
    if (recommendations.size() > WINDOW_PERIODS) {
      recommendations.remove();
    }
    return desired > current
        ? Math.min(desired, current + Math.max(MIN_STEP, current))
        : Math.min(current, Collections.max(recommendations));
  }
}
