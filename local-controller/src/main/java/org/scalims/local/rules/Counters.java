package org.scalims.local.rules;

import java.util.Map;
import java.util.TreeMap;

/** Counts of things that went wrong or were repaired, each named for its cause. */
public final class Counters {
  private final Map<String, Long> counts = new TreeMap<>();

  public void count(String cause) {
    counts.merge(cause, 1L, Long::sum);
  }

  public Map<String, Long> snapshot() {
    return new TreeMap<>(counts);
  }
}
