package org.scalims.traffic;

import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;

/** The names not in use. The one that has rested longest goes first, so late messages miss it. */
final class Subscribers {
  private final int count;
  private final Queue<String> returned = new ArrayDeque<>();
  private int issued;

  Subscribers(int count) {
    this.count = count;
  }

  Optional<String> take() {
    return issued < count ? Optional.of("user" + ++issued) : Optional.ofNullable(returned.poll());
  }

  void release(String name) {
    returned.add(name);
  }

  boolean allFree() {
    return returned.size() == issued;
  }
}
