package org.scalims.common.csv;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/**
 * Round trips between regions, as clouds publish them: a row per source, a column per destination.
 * Names match whatever their case and punctuation, so {@code hong-kong} finds "Hong Kong".
 */
public final class RoundTrips {
  private record Route(String from, String to) {}

  private final Map<String, String> regionsByKey = new LinkedHashMap<>();
  private final Map<Route, Double> millis = new HashMap<>();

  private RoundTrips() {}

  public static RoundTrips read(Path file) {
    return of(CsvFile.read(file));
  }

  public static RoundTrips of(CsvFile file) {
    List<Column> destinations = file.holding(Kind.NUMBER);
    Optional<Column> sources = file.holding(Kind.TEXT).stream().findFirst();
    if (sources.isEmpty()
        || destinations.isEmpty()
        || destinations.stream().anyMatch(column -> column.name().isEmpty())) {
      throw file.failure(
          "not a table of round trips: it needs regions in its header and in its first column,"
              + " and milliseconds in its cells");
    }
    RoundTrips table = new RoundTrips();
    Column from = sources.get();
    for (int row = 0; row < from.rows(); row++) {
      if (Column.key(from.text(row)).isEmpty()) {
        throw from.failure(row, "is not the name of a region");
      } else if (table.regionsByKey.put(Column.key(from.text(row)), from.text(row)) != null) {
        throw from.failure(row, "has a row already");
      }
    }
    for (Column to : file.columns()) {
      if (destinations.contains(to) || (to.index() != from.index() && table.has(to.name()))) {
        table.add(from, to);
      }
    }
    return table;
  }

  private void add(Column from, Column to) {
    String destination = Column.key(to.name());
    regionsByKey.putIfAbsent(destination, to.name());
    double[] values = to.numbers();
    for (int row = 0; row < values.length; row++) {
      Route route = new Route(Column.key(from.text(row)), destination);
      if (values[row] < 0) {
        throw to.failure(row, "is a negative round trip");
      } else if (!Double.isNaN(values[row]) && millis.put(route, values[row]) != null) {
        throw to.failure(row, "is in a second column for the same region");
      }
    }
  }

  /** Every region that has a row or a column, as the file spells it. */
  public List<String> regions() {
    return List.copyOf(regionsByKey.values());
  }

  public boolean has(String region) {
    return regionsByKey.containsKey(Column.key(region));
  }

  /** The cell; if that is blank, the opposite direction's; and 0 within a region. */
  public OptionalDouble roundTripMs(String from, String to) {
    String source = Column.key(from);
    String destination = Column.key(to);
    Double found =
        millis.getOrDefault(
            new Route(source, destination), millis.get(new Route(destination, source)));
    if (found != null) {
      return OptionalDouble.of(found);
    }
    return source.equals(destination) && has(from) ? OptionalDouble.of(0) : OptionalDouble.empty();
  }
}
