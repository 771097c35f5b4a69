package org.scalims.common.csv;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads durations: seconds, {@code h:mm:ss} or {@code m:ss}. */
final class Durations {
  private static final Pattern CLOCK =
      Pattern.compile("(?:(\\d{1,4}):)?(\\d{1,4}):([0-5]\\d(?:[.,]\\d{1,9})?)");
  private static final Pattern HALF_DAY = Pattern.compile("(?i) ?[ap]m$");

  private Durations() {}

  static boolean isClock(String cell) {
    return CLOCK.matcher(HALF_DAY.matcher(cell).replaceFirst("")).matches();
  }

  static double[] read(Column column) {
    double[] seconds =
        column.with(row -> column.text(row).contains(":") ? "" : column.text(row)).numbers();
    for (int row = 0; row < seconds.length; row++) {
      if (seconds[row] < 0) {
        throw column.failure(row, "is a negative duration");
      } else if (Double.isNaN(seconds[row]) && column.text(row).contains(":")) {
        seconds[row] = clockSeconds(column, row);
      }
    }
    return seconds;
  }

  private static double clockSeconds(Column column, int row) {
    Matcher clock = CLOCK.matcher(column.text(row));
    if (!clock.matches()) {
      throw column.failure(row, "is not a duration; write seconds or h:mm:ss");
    }
    int hours = clock.group(1) == null ? 0 : Integer.parseInt(clock.group(1));
    return 3600.0 * hours
        + 60.0 * Integer.parseInt(clock.group(2))
        + Double.parseDouble(clock.group(3).replace(',', '.'));
  }
}
