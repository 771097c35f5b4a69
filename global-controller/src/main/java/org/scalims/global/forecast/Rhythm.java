package org.scalims.global.forecast;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * What a series usually is at each minute of a period. It is kept by the clock and not by step, so
 * gaps and a change of step do it no harm. Times are minutes since the epoch.
 */
final class Rhythm {
  private static final double MAX_DELAY_MINUTES = 180;

  private record Span(double from, double to, double value) {}

  /** Per minute of the period: the faded sum of values, and of the time that they covered. */
  private final float[] sums;

  private final float[] weights;
  private final double fade;

  /** Spans wait here, so that a look around the present finds only earlier periods. */
  private final Queue<Span> waiting = new ArrayDeque<>();

  Rhythm(int periodMinutes, double memoryPeriods) {
    sums = new float[periodMinutes];
    weights = new float[periodMinutes];
    fade = 1 / memoryPeriods;
  }

  void learn(double from, double to, double value) {
    waiting.add(new Span(from, to, value));
    double due = to - Math.min(MAX_DELAY_MINUTES, sums.length / 8.0);
    while (!waiting.isEmpty() && waiting.element().from <= due) {
      add(waiting.remove());
    }
  }

  private void add(Span span) {
    for (long minute = (long) Math.floor(span.from); minute < span.to; minute++) {
      int slot = Math.floorMod(minute, sums.length);
      double covered = overlap(minute, span.from, span.to);
      double kept = 1 - fade * covered;
      sums[slot] = (float) (sums[slot] * kept + covered * span.value);
      weights[slot] = (float) (weights[slot] * kept + covered);
    }
  }

  /** The usual mean between two times, or NaN if that part of the period was never seen. */
  double usual(double from, double to) {
    double sum = 0;
    double weight = 0;
    long minute = (long) Math.floor(from);
    for (int slot = Math.floorMod(minute, sums.length); minute < to; minute++) {
      double covered = minute >= from && minute + 1 <= to ? 1 : overlap(minute, from, to);
      sum += covered * sums[slot];
      weight += covered * weights[slot];
      slot = slot + 1 == sums.length ? 0 : slot + 1;
    }
    return weight > 0 ? sum / weight : Double.NaN;
  }

  private static double overlap(long minute, double from, double to) {
    return Math.min(to, minute + 1.0) - Math.max(from, (double) minute);
  }
}
