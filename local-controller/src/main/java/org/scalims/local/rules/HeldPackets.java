package org.scalims.local.rules;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Packets that came before their rule, in order of arrival, bounded in number and in age. */
final class HeldPackets {
  static final int MAX_PER_MATCH = 256;
  static final int MAX_IN_ALL = 8192;
  static final Duration MAX_AGE = Duration.ofSeconds(2);

  private record Held(Instant since, Miss packet) {}

  private final Map<Match, Deque<Held>> queues = new HashMap<>();
  private final Counters counters;
  private int size;

  HeldPackets(Counters counters) {
    this.counters = counters;
  }

  /** Returns whether there was room. */
  boolean hold(Instant now, Match match, Miss packet) {
    if (size >= MAX_IN_ALL
        || (queues.containsKey(match) && queues.get(match).size() >= MAX_PER_MATCH)) {
      counters.count("dropped-hold-full");
      return false;
    }
    queues.computeIfAbsent(match, first -> new ArrayDeque<>()).add(new Held(now, packet));
    size++;
    return true;
  }

  List<Miss> release(Match match) {
    Deque<Held> queue = queues.remove(match);
    if (queue == null) {
      return List.of();
    }
    size -= queue.size();
    return queue.stream().map(Held::packet).toList();
  }

  void expire(Instant now) {
    for (Deque<Held> queue : queues.values()) {
      while (!queue.isEmpty() && queue.element().since().plus(MAX_AGE).isBefore(now)) {
        queue.remove();
        size--;
        counters.count("dropped-no-rule");
      }
    }
    queues.values().removeIf(Deque::isEmpty);
  }
}
