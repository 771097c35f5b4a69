package org.scalims.common.csv;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads a column of dates and times, or of epoch times, as epoch milliseconds. */
final class Times {
  /** Seconds, or thousandths, millionths or billionths of them, from 1973 to 2065. */
  private static final Pattern EPOCH =
      Pattern.compile("(?:[1-9]\\d{8}|[12]\\d{9})(?:\\d{3}){0,3}(?:[.,]\\d{1,9})?");

  /** As seconds this is the year 5138, and as milliseconds 1973. */
  private static final double MAX_EPOCH_SECONDS = 1e11;

  private Times() {}

  static boolean isEpoch(String cell) {
    return EPOCH.matcher(cell).matches();
  }

  static long[] read(Column column, ZoneId zone) {
    boolean monthFirst = isMonthFirst(column);
    long[] millis = new long[column.rows()];
    for (int row = 0; row < millis.length; row++) {
      String cell = column.text(row);
      Optional<WrittenTime> written = WrittenTime.parse(cell);
      if (written.isEmpty()) {
        millis[row] = epochMillis(column, row);
        continue;
      }
      LocalDateTime local;
      try {
        local = written.get().local(monthFirst);
      } catch (DateTimeException e) {
        throw column.failure(
            row, "is not a day of the calendar, in the column's order of day and month");
      }
      List<ZoneOffset> offsets =
          written
              .get()
              .offset()
              .map(List::of)
              .orElseGet(() -> zone.getRules().getValidOffsets(local));
      if (offsets.isEmpty()) {
        throw column.failure(
            row,
            "never happened in " + zone + ", whose clocks skipped it; name the file's time zone");
      }
      millis[row] = nearest(local, offsets, expected(millis, row));
    }
    return millis;
  }

  /** Where the rows so far lead: it tells the two passes of an hour that the clocks repeat. */
  private static long expected(long[] millis, int row) {
    return row == 0 ? 0 : 2 * millis[row - 1] - millis[Math.max(0, row - 2)];
  }

  private static long nearest(LocalDateTime local, List<ZoneOffset> offsets, long expectedMillis) {
    long early = local.toInstant(offsets.get(0)).toEpochMilli();
    long late = local.toInstant(offsets.get(offsets.size() - 1)).toEpochMilli();
    return Math.abs(early - expectedMillis) <= Math.abs(late - expectedMillis) ? early : late;
  }

  private static long epochMillis(Column column, int row) {
    String cell = column.text(row);
    if (!isEpoch(cell)) {
      throw column.failure(
          row, "is not a time; write it as 2024-03-31 14:05:00, or as epoch seconds");
    }
    double seconds = Double.parseDouble(cell.replace(',', '.'));
    while (seconds >= MAX_EPOCH_SECONDS) {
      seconds /= 1000;
    }
    return Math.round(seconds * 1000);
  }

  /** One day past the twelfth settles the order for the whole column. */
  private static boolean isMonthFirst(Column column) {
    int doubtful = -1;
    for (int row = 0; row < column.rows(); row++) {
      String cell = column.text(row);
      if (cell.indexOf('-') == 4) {
        continue;
      }
      WrittenTime time = WrittenTime.parse(cell).filter(WrittenTime::eitherOrder).orElse(null);
      if (time != null && Math.max(time.day(), time.month()) > 12) {
        return time.month() > 12;
      } else if (time != null && doubtful < 0 && time.day() != time.month()) {
        doubtful = row;
      }
    }
    if (doubtful >= 0) {
      throw column.failure(
          doubtful, "may have the day or the month first; save the dates as year-month-day");
    }
    return false;
  }
}
