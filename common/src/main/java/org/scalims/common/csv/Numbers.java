package org.scalims.common.csv;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads numbers with a decimal point or a decimal comma, and with thousands separators. */
final class Numbers {
  private enum Mark {
    POINT('.', ','),
    COMMA(',', '.');

    private final char decimal;
    private final Pattern grouping;
    private final Pattern number;

    Mark(char decimal, char thousands) {
      String group = "[" + thousands + " '\u2019]";
      this.decimal = decimal;
      this.grouping = Pattern.compile(group);
      this.number =
          Pattern.compile(
              "[-+]?(?=[%s]?\\d)(?:[1-9]\\d{0,2}(?:%s\\d{2,3}){0,5}%s\\d{3}|\\d*+)(?:[%s]\\d*+)?(?:[eE][-+]?\\d{1,3})?"
                  .formatted(decimal, group, group, decimal));
    }

    boolean reads(String cell) {
      return isDigits(cell) || number.matcher(cell).matches();
    }

    double parse(String cell) {
      return Double.parseDouble(
          isDigits(cell) ? cell : grouping.matcher(cell).replaceAll("").replace(decimal, '.'));
    }
  }

  /** The decimal marks that the file's first rows prove to be in use, in any column. */
  private final Set<Mark> seen;

  private final char separator;

  private Numbers(Set<Mark> seen, char separator) {
    this.seen = seen;
    this.separator = separator;
  }

  static Numbers asIn(List<Row> sample, char separator) {
    Set<Mark> seen = EnumSet.noneOf(Mark.class);
    sample.forEach(row -> row.cells().forEach(cell -> provenBy(cell).ifPresent(seen::add)));
    return new Numbers(seen, separator);
  }

  static boolean isNumber(String cell) {
    return Mark.POINT.reads(cell) || Mark.COMMA.reads(cell);
  }

  double[] read(Column column) {
    Mark mark = markOf(column);
    double[] values = new double[column.rows()];
    Arrays.setAll(values, row -> read(column, row, mark));
    return values;
  }

  private static double read(Column column, int row, Mark mark) {
    String cell = column.text(row);
    if (Kind.isBlank(cell)) {
      return Double.NaN;
    } else if (!mark.reads(cell)) {
      throw column.failure(
          row,
          isNumber(cell)
              ? "does not have the decimal mark of the rest, '" + mark.decimal + "'; use one mark"
              : "is not a number; correct it, or leave the cell blank");
    }
    double value = mark.parse(cell);
    if (Double.isInfinite(value)) {
      throw column.failure(row, "is too large");
    }
    return value;
  }

  private Mark markOf(Column column) {
    int doubtful = -1;
    for (int row = 0; row < column.rows(); row++) {
      String cell = column.text(row);
      Optional<Mark> proven = provenBy(cell);
      if (proven.isPresent()) {
        return proven.get();
      } else if (doubtful < 0 && hasMark(cell) && isNumber(cell)) {
        doubtful = row;
      }
    }
    if (doubtful < 0) {
      return Mark.POINT;
    }
    boolean comma = column.text(doubtful).contains(",");
    if (!comma && separator != ';' && !seen.contains(Mark.COMMA)) {
      return Mark.POINT;
    } else if (seen.size() == 1) {
      return seen.iterator().next();
    } else if (groupsThousands(column)) {
      return comma ? Mark.POINT : Mark.COMMA;
    }
    throw column.failure(
        doubtful,
        "may have decimals or a thousands separator; save the column without thousands"
            + " separators, or with other than three decimals");
  }

  /**
   * Decimals are written either to a fixed width, and then no number is bare, or without trailing
   * zeros. So 950 beside 1,230 proves that the mark groups thousands.
   */
  private static boolean groupsThousands(Column column) {
    return IntStream.range(0, column.rows())
            .mapToObj(column::text)
            .anyMatch(cell -> isDigits(cell) && cell.length() <= 3 && !cell.equals("0"))
        && IntStream.range(0, column.rows())
            .mapToObj(column::text)
            .anyMatch(cell -> hasMark(cell) && cell.endsWith("0"));
  }

  private static Optional<Mark> provenBy(String cell) {
    boolean point = Mark.POINT.reads(cell);
    return point == Mark.COMMA.reads(cell)
        ? Optional.empty()
        : Optional.of(point ? Mark.POINT : Mark.COMMA);
  }

  private static boolean hasMark(String cell) {
    return cell.contains(".") || cell.contains(",");
  }

  private static boolean isDigits(String cell) {
    for (int i = 0; i < cell.length(); i++) {
      if (cell.charAt(i) < '0' || cell.charAt(i) > '9') {
        return false;
      }
    }
    return !cell.isEmpty();
  }
}
