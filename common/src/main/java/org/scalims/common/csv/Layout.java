package org.scalims.common.csv;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Where the table starts, below whatever titles, export details and units precede it.
 *
 * @param labels the rows of words above the data: the header, and any group names or units
 */
record Layout(Optional<Row> header, List<Row> labels, int firstDataLine, int width) {
  /** Export details may pass for data, but not this many rows on end. */
  private static final int CONVINCING_ROWS = 8;

  static Layout of(List<Row> sample) {
    int width = sample.stream().mapToInt(row -> row.cells().size()).max().orElse(0);
    List<Kind> kinds =
        IntStream.range(0, width)
            .mapToObj(column -> Kind.ofMost(sample.stream().map(row -> row.cell(column))))
            .toList();
    List<Row> labels = new ArrayList<>();
    Row header = null;
    Row firstFitting = null;
    int lastFittingLine = 0;
    int run = 0;
    for (Row row : sample.subList(0, endOfValues(sample))) {
      if (row.values() == 0) {
        labels.add(row);
        // Once data has followed a header, only a wider row shows that it was not the header.
        int margin = header != null && lastFittingLine > header.line() ? 1 : 0;
        if (header == null || row.distinctCells() >= header.distinctCells() + margin) {
          header = row;
        }
      }
      run = fits(row, kinds) ? run + 1 : 0;
      lastFittingLine = run > 0 ? row.line() : lastFittingLine;
      if (run == 1 && firstFitting == null) {
        firstFitting = row;
      } else if (run == CONVINCING_ROWS) {
        break;
      }
    }
    if (header == null || (header.cells().size() == 1 && width > 1)) {
      int first = firstFitting == null ? firstValuesBelow(0, sample) : firstFitting.line();
      return new Layout(Optional.empty(), List.of(), first, width);
    }
    int first = firstValuesBelow(header.line(), sample);
    labels.removeIf(row -> row.line() >= first);
    return new Layout(Optional.of(header), labels, first, header.cells().size());
  }

  private static int endOfValues(List<Row> sample) {
    int end = sample.size();
    while (end > 0 && sample.get(end - 1).values() == 0) {
      end--;
    }
    return end;
  }

  private static int firstValuesBelow(int line, List<Row> sample) {
    return sample.stream()
        .filter(row -> row.line() > line && row.values() > 0)
        .mapToInt(Row::line)
        .findFirst()
        .orElse(Integer.MAX_VALUE);
  }

  /** A row of data has its time where the others do; in a table without times, any value. */
  private static boolean fits(Row row, List<Kind> kinds) {
    boolean timed = kinds.contains(Kind.TIME);
    return IntStream.range(0, kinds.size())
        .filter(column -> timed ? kinds.get(column) == Kind.TIME : kinds.get(column).isValue())
        .anyMatch(column -> Kind.of(row.cell(column)) == kinds.get(column));
  }

  /** The header comes again where files were joined end to end. */
  boolean isData(Row row) {
    return row.line() >= firstDataLine
        && !row.isSummary()
        && !(header.isPresent() && header.get().cells().equals(row.cells()));
  }

  /** The column's name, then what the other rows of labels say about it. */
  List<String> namesOf(int column) {
    List<String> names = new ArrayList<>();
    names.add(header.map(row -> row.cell(column)).orElse(""));
    labels.stream().filter(row -> row.cells().size() > 1).forEach(r -> names.add(r.cell(column)));
    return names;
  }
}
