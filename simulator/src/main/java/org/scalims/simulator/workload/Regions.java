package org.scalims.simulator.workload;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scalims.common.csv.Column;

/** The regions of a file's rows. All spellings of a name are the one that came first. */
final class Regions {
  static final String NONE_NOTE =
      "No column names a region, so the calls are spread evenly; --caller-column names one.";

  private final Optional<Column> callers;
  private final Optional<Column> callees;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> bySpelling = new HashMap<>();

  private Regions(Optional<Column> callers, Optional<Column> callees) {
    this.callers = callers;
    this.callees = callees;
  }

  /**
   * With one column, a call stays in its region. With none, rows take the {@code otherwise} in
   * turn.
   */
  static Regions of(Optional<Column> callers, Optional<Column> callees, List<String> otherwise) {
    Regions regions = new Regions(callers.or(() -> callees), callees.or(() -> callers));
    if (!regions.named()) {
      regions.names.addAll(otherwise);
    }
    return regions;
  }

  boolean named() {
    return callers.isPresent();
  }

  /** Those met so far, by index. */
  List<String> names() {
    return List.copyOf(names);
  }

  int caller(int row) {
    return callers.map(column -> index(column, row)).orElseGet(() -> row % names.size());
  }

  int callee(int row) {
    return callees
        .map(column -> index(column, row))
        .orElseGet(() -> row / names.size() % names.size());
  }

  private int index(Column column, int row) {
    return bySpelling.computeIfAbsent(
        column.text(row),
        spelling -> {
          if (RegionNames.key(spelling).isEmpty()
              || spelling.chars().anyMatch(Character::isISOControl)) {
            throw column.failure(row, "is not the name of a region");
          }
          Optional<String> known = RegionNames.find(spelling, names);
          if (known.isPresent()) {
            return names.indexOf(known.get());
          } else if (names.size() == Workload.MAX_REGIONS) {
            throw column.failure(
                row,
                "is beyond the limit of "
                    + Workload.MAX_REGIONS
                    + " regions; --caller-column and --callee-column name the columns of regions");
          }
          names.add(spelling);
          return names.size() - 1;
        });
  }
}
