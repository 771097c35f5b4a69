package org.scalims.common.csv;

import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a cell, or most of a column, holds. */
public enum Kind {
  BLANK,
  /** A date, with or without a time of day, or a number as large as an epoch time. */
  TIME,
  /** {@code h:mm} or {@code h:mm:ss}: a duration or a time of day. */
  CLOCK,
  NUMBER,
  TEXT;

  private static final Set<String> NO_VALUE =
      Set.of("", "-", "--", "\u2013", "\u2014", "na", "n/a", "#n/a", "nan", "null", "none");

  static boolean isBlank(String cell) {
    return cell.length() <= 4 && NO_VALUE.contains(cell.toLowerCase(Locale.ROOT));
  }

  static Kind of(String cell) {
    if (isBlank(cell)) {
      return BLANK;
    } else if (WrittenTime.parse(cell).isPresent() || Times.isEpoch(cell)) {
      return TIME;
    } else if (Numbers.isNumber(cell)) {
      return NUMBER;
    }
    return Durations.isClock(cell) ? CLOCK : TEXT;
  }

  /** The commonest kind among the cells that are not blank; a tie goes against text. */
  static Kind ofMost(Stream<String> cells) {
    Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    cells
        .map(Kind::of)
        .filter(kind -> kind != BLANK)
        .forEach(k -> counts.merge(k, 1, Integer::sum));
    return counts.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .orElse(BLANK);
  }

  boolean isValue() {
    return this != BLANK && this != TEXT;
  }
}
