package org.scalims.cli;

import java.time.Duration;
import org.scalims.common.Failure;
import org.scalims.common.yaml.Value;

/** Holds options to their ranges. */
final class Limits {
  private Limits() {}

  static void require(String option, double value, double min, double max) {
    if (Double.isNaN(value) || value < min || value > max) {
      throw new Failure(option + " must be from " + Value.plain(min) + " to " + Value.plain(max));
    }
  }

  static Duration require(String option, Duration value, Duration min, Duration max) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new Failure(option + " must be from " + Value.spell(min) + " to " + Value.spell(max));
    }
    return value;
  }
}
