package org.scalims.simulator.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A distribution in bounded memory: values are counted to a fixed resolution. */
final class Percentiles {
  private final NavigableMap<Long, long[]> counts = new TreeMap<>();
  private final double stepsPerUnit;
  private long total;

  Percentiles(double stepsPerUnit) {
    this.stepsPerUnit = stepsPerUnit;
  }

  void add(double value) {
    counts.computeIfAbsent(Math.round(value * stepsPerUnit), step -> new long[1])[0]++;
    total++;
  }

  /** From the 0th to the 100th; none without values. */
  List<Double> all() {
    List<Double> percentiles = new ArrayList<>();
    long below = 0;
    for (Map.Entry<Long, long[]> count : counts.entrySet()) {
      below += count.getValue()[0];
      while (percentiles.size() <= 100 && percentiles.size() * total <= 100 * below) {
        percentiles.add(count.getKey() / stepsPerUnit);
      }
    }
    return percentiles;
  }
}
