package org.scalims.common.csv;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Month;
import java.time.ZoneOffset;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A date and time as one cell spells it. In 01/02/2024 only the whole column can tell the day from
 * the month: then {@code eitherOrder} is set, and {@code day} is the first of the two.
 */
record WrittenTime(
    int year,
    int month,
    int day,
    boolean eitherOrder,
    boolean hasClock,
    long nanoOfDay,
    Optional<ZoneOffset> offset) {

  private static final String CLOCK =
      "(?<h>\\d{1,2}):(?<m>[0-5]\\d)(?::(?<s>[0-5]\\d|60)(?:[.,](?<f>\\d{1,9}))?)?"
          + "(?: ?(?<half>[ap])\\.?m\\.?)?";
  private static final String OFFSET = " ?(?<utc>Z|UTC|GMT)?(?<offset>[-+]\\d\\d(?::?\\d\\d)?)?";
  private static final Pattern SPELLING =
      Pattern.compile(
          "(?i)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
              + "(?<a>\\d{1,4}|[a-z]{3,9})(?<mark>[-/. ]) ?(?<b>\\d{1,2}|[a-z]{3,9}),?[-/. ] ?"
              + "(?<c>\\d{4}|\\d{1,2})(?:(?:T|,? +|[_:])"
              + CLOCK
              + ")?"
              + OFFSET);
  private static final Pattern COMPACT =
      Pattern.compile("((?:19|20)\\d\\d)(\\d\\d)(\\d\\d)[T ]?(\\d\\d)(\\d\\d)(\\d\\d)(Z?)");
  private static final long NANOS_PER_SECOND = 1_000_000_000;

  static Optional<WrittenTime> parse(String cell) {
    Matcher parts = SPELLING.matcher(cell);
    if (!parts.matches()) {
      Matcher compact = COMPACT.matcher(cell);
      return compact.matches()
          ? parse(compact.replaceFirst("$1-$2-$3T$4:$5:$6$7"))
          : Optional.empty();
    }
    try {
      return Optional.of(of(parts));
    } catch (DateTimeException | NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static WrittenTime of(Matcher parts) {
    String a = parts.group("a");
    String b = parts.group("b");
    String c = parts.group("c");
    boolean clock = parts.group("h") != null;
    long nanos = clock ? nanoOfDay(parts) : 0;
    Optional<ZoneOffset> offset = offset(parts.group("offset"), parts.group("utc"));
    if (isWord(a)) {
      return new WrittenTime(year(c), month(a), Integer.parseInt(b), false, clock, nanos, offset);
    } else if (a.length() == 4) {
      return new WrittenTime(year(a), month(b), Integer.parseInt(c), false, clock, nanos, offset);
    }
    // Those who write dates with dots put the day first.
    boolean eitherOrder = !isWord(b) && !parts.group("mark").equals(".");
    return new WrittenTime(
        year(c), month(b), Integer.parseInt(a), eitherOrder, clock, nanos, offset);
  }

  /** Throws {@link DateTimeException} if the calendar has no such day. */
  LocalDateTime local(boolean monthFirst) {
    LocalDate date =
        eitherOrder && monthFirst ? LocalDate.of(year, day, month) : LocalDate.of(year, month, day);
    return date.atStartOfDay().plusNanos(nanoOfDay);
  }

  private static long nanoOfDay(Matcher parts) {
    int hour = Integer.parseInt(parts.group("h"));
    String half = parts.group("half");
    if (hour > (half == null ? 24 : 12)) {
      throw new DateTimeException("no such hour");
    } else if (half != null) {
      hour = hour % 12 + (half.equalsIgnoreCase("p") ? 12 : 0);
    }
    String second = parts.group("s");
    String fraction = parts.group("f");
    long seconds =
        hour * 3600L
            + Integer.parseInt(parts.group("m")) * 60L
            + (second == null ? 0 : Integer.parseInt(second));
    return seconds * NANOS_PER_SECOND
        + (fraction == null ? 0 : Long.parseLong((fraction + "00000000").substring(0, 9)));
  }

  private static Optional<ZoneOffset> offset(@Nullable String digits, @Nullable String utc) {
    return digits != null
        ? Optional.of(ZoneOffset.of(digits))
        : Optional.ofNullable(utc).map(unused -> ZoneOffset.UTC);
  }

  /** Two digits mean 1969 to 2068, as in POSIX. */
  private static int year(String digits) {
    int year = Integer.parseInt(digits);
    if (digits.length() == 2) {
      return year + (year < 69 ? 2000 : 1900);
    } else if (digits.length() != 4) {
      throw new DateTimeException("no such year");
    }
    return year;
  }

  private static int month(String text) {
    return isWord(text)
        ? Stream.of(Month.values())
            .filter(month -> month.name().startsWith(text.toUpperCase(Locale.ROOT)))
            .findFirst()
            .orElseThrow(() -> new DateTimeException("no such month"))
            .getValue()
        : Integer.parseInt(text);
  }

  private static boolean isWord(String text) {
    return Character.isLetter(text.charAt(0));
  }
}
