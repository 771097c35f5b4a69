package org.scalims.common.csv;

import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.scalims.common.Failure;
import org.scalims.common.Text;

/** One column of a {@link CsvFile}. Rows count from 0, and each conversion reads all of them. */
public final class Column {
  private static final int SAMPLE_CELLS = 200;

  private final String file;
  private final int index;
  private final List<String> names;
  private final int[] lines;
  private final IntFunction<String> cells;
  private final Numbers numbers;

  Column(
      String file,
      int index,
      List<String> names,
      int[] lines,
      IntFunction<String> cells,
      Numbers numbers) {
    this.file = file;
    this.index = index;
    this.names = names;
    this.lines = lines;
    this.cells = cells;
    this.numbers = numbers;
  }

  /** As the header has it; empty without a header. */
  public String name() {
    return names.get(0);
  }

  public int rows() {
    return lines.length;
  }

  /** The line of the file on which the row starts. */
  public int line(int row) {
    return lines[row];
  }

  /** The cell as written, without quotes and padding. */
  public String text(int row) {
    return cells.apply(row);
  }

  public Kind kind() {
    return Kind.ofMost(
        IntStream.range(0, rows())
            .mapToObj(cells)
            .filter(cell -> !Kind.isBlank(cell))
            .limit(SAMPLE_CELLS));
  }

  /** Finite numbers, and NaN for each blank cell. */
  public double[] numbers() {
    return numbers.read(this);
  }

  /** The same, but each from 0 to 10^12. */
  public double[] loads() {
    double[] loads = numbers();
    for (int row = 0; row < loads.length; row++) {
      if (loads[row] < 0 || loads[row] > 1e12) {
        throw failure(
            row, "is not a load, which is from 0 to 1e12; leave the cell blank if it is unknown");
      }
    }
    return loads;
  }

  /** Durations in seconds, never negative, and NaN for each blank cell. */
  public double[] seconds() {
    return Durations.read(this);
  }

  /** Times, of which none may be blank. Those written without an offset are in {@code zone}. */
  public long[] epochMillis(ZoneId zone) {
    return Times.read(this, zone);
  }

  /** "file:line: column: "cell" {@code problem}". */
  public Failure failure(int row, String problem) {
    return new Failure(
        file + ":" + lines[row] + ": " + title() + ": " + Text.quote(text(row)) + " " + problem);
  }

  int index() {
    return index;
  }

  String title() {
    return "column " + (name().isEmpty() ? String.valueOf(index + 1) : Text.quote(name()));
  }

  boolean isNamed(String wanted) {
    String key = key(wanted);
    return !key.isEmpty()
        && names.stream()
            .anyMatch(
                name -> key(name).equals(key) || key(name.split("[(\\[]", -1)[0]).equals(key));
  }

  /** The same place in the file, with other cells. */
  Column with(IntFunction<String> otherCells) {
    return new Column(file, index, names, lines, otherCells, numbers);
  }

  Column joinedWith(Column next) {
    return with(row -> text(row) + " " + next.text(row));
  }

  static String key(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
  }
}
