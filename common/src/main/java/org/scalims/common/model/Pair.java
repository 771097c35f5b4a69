package org.scalims.common.model;

import java.util.Comparator;

/** Where a flow enters the service and where it leaves. */
public record Pair(SiteId entry, SiteId exit) implements Comparable<Pair> {
  private static final Comparator<Pair> ORDER =
      Comparator.comparing(Pair::entry).thenComparing(Pair::exit);

  public boolean withinOneSite() {
    return entry.equals(exit);
  }

  @Override
  public int compareTo(Pair other) {
    return ORDER.compare(this, other);
  }
}
