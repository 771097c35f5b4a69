package org.scalims.common.csv;

import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/** A column of times and a column of values, in the file's order. */
public final class TimeSeries {
  private static final List<String> VALUE_NAMES =
      List.of("value", "calls", "load", "count", "arrivals", "requests", "y");

  /** One row. An empty {@code value} is a gap; the texts are the cells as written. */
  public record Point(Instant time, OptionalDouble value, String timeText, String valueText) {}

  private final Column times;
  private final Column values;
  private final long[] epochMillis;
  private final double[] numbers;

  private TimeSeries(Column times, Column values, ZoneId zone) {
    this.times = times;
    this.values = values;
    this.epochMillis = times.epochMillis(zone);
    this.numbers = values.numbers();
  }

  /** Finds both columns by their usual names, or by what they hold. */
  public static TimeSeries read(Path file, ZoneId zone) {
    return of(CsvFile.read(file), Optional.empty(), Optional.empty(), zone);
  }

  public static TimeSeries of(
      CsvFile file, Optional<String> timeColumn, Optional<String> valueColumn, ZoneId zone) {
    Column times = file.timeColumn(timeColumn);
    Column values =
        valueColumn
            .map(file::column)
            .or(() -> file.named(VALUE_NAMES))
            .orElseGet(() -> onlyNumbers(file, times));
    TimeSeries series = new TimeSeries(times, values, zone);
    if (values.kind() == Kind.BLANK) {
      throw file.failure(values.title() + " holds no values");
    }
    return series;
  }

  private static Column onlyNumbers(CsvFile file, Column times) {
    List<Column> candidates =
        file.columns().stream()
            .filter(column -> column.index() != times.index())
            .filter(column -> column.kind() == Kind.NUMBER || Times.isEpoch(column.text(0)))
            .toList();
    if (candidates.isEmpty()) {
      throw file.failure("no column holds numbers; it has " + CsvFile.titles(file.columns()));
    } else if (candidates.size() > 1) {
      throw file.failure(
          "numbers are in " + CsvFile.titles(candidates) + "; name the one to use \"value\"");
    }
    return candidates.get(0);
  }

  public List<Point> points() {
    return IntStream.range(0, numbers.length).mapToObj(this::point).toList();
  }

  private Point point(int row) {
    return new Point(
        Instant.ofEpochMilli(epochMillis[row]),
        Double.isNaN(numbers[row]) ? OptionalDouble.empty() : OptionalDouble.of(numbers[row]),
        times.text(row),
        values.text(row));
  }

  /** The column of times, for complaints about a row: see {@link Column#failure}. */
  public Column times() {
    return times;
  }

  /** The column of values, likewise. */
  public Column values() {
    return values;
  }
}
