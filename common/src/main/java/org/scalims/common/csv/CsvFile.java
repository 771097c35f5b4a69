package org.scalims.common.csv;

import de.siegmar.fastcsv.reader.CsvParseException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scalims.common.Failure;
import org.scalims.common.Text;

/** The table in a CSV file, without its titles, comments and totals. It has at least one row. */
public final class CsvFile {
  private static final int MAX_ROWS = 5_000_000;
  private static final int MAX_COLUMNS = 1_000;
  private static final long MAX_CELLS = 100_000_000;
  private static final List<String> TIME_NAMES =
      List.of("timestamp", "datetime", "start", "start time", "calldate", "time", "date", "ds");

  private final String name;
  private final List<Column> columns = new ArrayList<>();
  private final int[] lines;

  private CsvFile(Source source) {
    name = source.name();
    char separator = source.separator();
    List<Row> sample = source.sample(separator);
    Layout layout = Layout.of(sample);
    if (sample.isEmpty()) {
      throw failure("the file is empty");
    } else if (layout.width() > MAX_COLUMNS) {
      throw failure("more than the limit of " + MAX_COLUMNS + " columns");
    }
    List<Cells> cells = Stream.generate(Cells::new).limit(layout.width()).toList();
    lines = fill(cells, source.rows(separator).filter(layout::isData).iterator());
    if (lines.length == 0) {
      throw failure("no row holds a number or a time");
    }
    var numbers = Numbers.asIn(sample, separator);
    for (int i = 0; i < cells.size(); i++) {
      columns.add(new Column(name, i, layout.namesOf(i), lines, cells.get(i)::get, numbers));
    }
  }

  public static CsvFile read(Path file) {
    return of(Source.read(file));
  }

  /** Parses text; errors cite {@code source} as the file. */
  public static CsvFile parse(String source, String text) {
    return of(new Source(source, text.getBytes(StandardCharsets.UTF_8)));
  }

  private static CsvFile of(Source source) {
    try {
      return new CsvFile(source);
    } catch (CsvParseException e) {
      throw new Failure(
          source.name()
              + ": not valid CSV: a quote is left open or a row is too long ("
              + e.getMessage()
              + ")",
          e);
    }
  }

  /** Deals the rows out to the columns, and returns the line of each. */
  private int[] fill(List<Cells> cells, Iterator<Row> rows) {
    long maxRows = Math.min(MAX_ROWS, MAX_CELLS / cells.size());
    IntStream.Builder starts = IntStream.builder();
    for (int count = 0; rows.hasNext(); count++) {
      Row row = rows.next();
      if (row.cells().size() == 1 && !rows.hasNext() && isFootnote(row.cell(0))) {
        break;
      } else if (count == maxRows) {
        throw failure("more than the limit of " + maxRows + " rows");
      } else if (row.cells().size() > cells.size()) {
        throw new Failure(
            "%s:%d: %d cells in a table of %d columns; name every column, and quote cells that hold the separator"
                .formatted(name, row.line(), row.cells().size(), cells.size()));
      }
      for (int i = 0; i < cells.size(); i++) {
        cells.get(i).add(row.cell(i));
      }
      starts.add(row.line());
    }
    return starts.build().toArray();
  }

  private static boolean isFootnote(String cell) {
    return Kind.of(cell) == Kind.TEXT && !Character.isDigit(cell.charAt(0));
  }

  public int rows() {
    return lines.length;
  }

  public List<Column> columns() {
    return List.copyOf(columns);
  }

  /** The columns that mostly hold {@code kind}, from left to right. */
  public List<Column> holding(Kind kind) {
    return columns.stream().filter(column -> column.kind() == kind).toList();
  }

  /** The column that a user asked for: by its name, or by its number from 1. */
  public Column column(String wanted) {
    return named(List.of(wanted))
        .or(() -> columns.stream().filter(c -> wanted.equals("" + (c.index() + 1))).findFirst())
        .orElseThrow(
            () -> failure("no column " + Text.quote(wanted) + "; it has " + titles(columns)));
  }

  /** The column with the earliest of these names, ignoring case, punctuation and (units). */
  public Optional<Column> named(List<String> usualNames) {
    return usualNames.stream()
        .flatMap(usual -> columns.stream().filter(column -> column.isNamed(usual)))
        .findFirst();
  }

  /**
   * The column of times: the one asked for, else one with a usual name, else the first that holds
   * times. Bare dates are joined with the times of day in the next column.
   */
  public Column timeColumn(Optional<String> wanted) {
    List<Column> times = holding(Kind.TIME);
    Column found =
        wanted
            .map(this::column)
            .or(() -> named(TIME_NAMES).filter(times::contains))
            .or(() -> times.stream().findFirst())
            .or(() -> named(TIME_NAMES))
            .orElseThrow(
                () ->
                    failure(
                        "no column holds times such as 2024-03-31 14:05; it has "
                            + titles(columns)));
    boolean bareDates = WrittenTime.parse(found.text(0)).filter(t -> !t.hasClock()).isPresent();
    return holding(Kind.CLOCK).stream()
        .filter(clock -> bareDates && clock.index() == found.index() + 1)
        .findFirst()
        .map(found::joinedWith)
        .orElse(found);
  }

  /** A complaint about the file as a whole. */
  public Failure failure(String problem) {
    return new Failure(name + ": " + problem);
  }

  public static String titles(List<Column> columns) {
    return columns.stream().limit(20).map(Column::title).collect(Collectors.joining(", "));
  }
}
