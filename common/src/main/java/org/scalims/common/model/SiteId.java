package org.scalims.common.model;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** A site's number: one byte of the tag. It is stored in the deployment, never a list position. */
public record SiteId(@JsonValue int number) implements Comparable<SiteId> {
  public static final int MAX = 255;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public SiteId {
    if (number < 1 || number > MAX) {
      throw new IllegalArgumentException("no site has the number " + number);
    }
  }

  @Override
  public int compareTo(SiteId other) {
    return Integer.compare(number, other.number);
  }

  @Override
  public String toString() {
    return "site " + number;
  }
}
