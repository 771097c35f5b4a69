package org.scalims.simulator.workload;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * The part of a file that is played. Whatever precedes it is the forecaster's history.
 *
 * @param scoredFrom after a warm-up, so that no policy meets a busy hour with its first instances
 */
record Window(Instant start, Instant scoredFrom, Instant end) {
  private static final Duration WARM_UP = Duration.ofMinutes(30);

  private static final Duration LEAST_WARM_UP = Duration.ofMinutes(10);

  /** The {@code last} part of a file that covers {@code first} to {@code end}. */
  static Window of(Instant first, Instant end, Duration last) {
    boolean canSpareAWarmUp =
        Duration.between(first, end).compareTo(LEAST_WARM_UP.multipliedBy(6)) >= 0;
    Instant scoredFrom =
        Collections.max(
            List.of(canSpareAWarmUp ? first.plus(LEAST_WARM_UP) : first, end.minus(last)));
    return new Window(Collections.max(List.of(first, scoredFrom.minus(WARM_UP))), scoredFrom, end);
  }

  Duration warmUp() {
    return Duration.between(start, scoredFrom);
  }

  Duration length() {
    return Duration.between(start, end);
  }

  List<String> notes() {
    return start.equals(scoredFrom)
        ? List.of()
        : List.of(
            "The file is scored from "
                + scoredFrom
                + ", and what comes before is warm-up and history; --last sets how much.");
  }
}
