package org.scalims.simulator.engine;

import java.util.Locale;

/** A way to decide how many instances run. */
public enum Policy {
  /** The deployment's own settings. */
  SCALIMS,
  /** A fleet sized for each site's peak, all the time. */
  FIXED,
  /** The thesis's hybrid. */
  THESIS,
  /** The thesis's rounds alone. */
  PROACTIVE,
  /** The thesis's reaction to overload alone. */
  REACTIVE,
  /** Kubernetes' Horizontal Pod Autoscaler, for each function of each site. */
  HPA,
  /** Knows each interval's peak and boots in no time. */
  CLAIRVOYANT;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return label();
  }
}
