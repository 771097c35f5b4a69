package org.scalims.common.csv;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One record, with its cells trimmed and without its trailing empty cells. */
record Row(int line, List<String> cells) {
  /** A leading # starts a comment, but not in a spreadsheet's error value, such as #DIV/0!. */
  private static final Pattern COMMENT =
      Pattern.compile("(?s)(#(?!N/A$|[A-Z/0]+[!?]$).+|```.*|//.*|sep=.?)");

  private static final Pattern SUMMARY =
      Pattern.compile("(?i)((grand |sub-?)?totals?|sum|summe|gesamt|average|mean)( .*|:)?");

  static Row of(long line, List<String> fields) {
    List<String> cells = new ArrayList<>(fields.size());
    fields.forEach(field -> cells.add(tidy(field)));
    while (!cells.isEmpty() && cells.get(cells.size() - 1).isEmpty()) {
      cells.remove(cells.size() - 1);
    }
    return new Row((int) line, cells);
  }

  /** NFKC turns full-width digits and no-break spaces into plain ones. */
  private static String tidy(String field) {
    for (int i = 0; i < field.length(); i++) {
      if (field.charAt(i) > 0x7f) {
        return Normalizer.normalize(field, Normalizer.Form.NFKC)
            .replace("\ufeff", "")
            .replace("\u200b", "")
            .strip();
      }
    }
    return field.strip();
  }

  String cell(int column) {
    return column < cells.size() ? cells.get(column) : "";
  }

  boolean isBlankOrComment() {
    return cells.isEmpty() || cells.equals(List.of("#")) || COMMENT.matcher(cell(0)).matches();
  }

  /** A row of totals has a label such as "Total", and no time. */
  boolean isSummary() {
    for (String cell : cells) {
      if (!cell.isEmpty() && Character.isLetter(cell.charAt(0))) {
        return SUMMARY.matcher(cell).matches()
            && cells.stream().allMatch(other -> WrittenTime.parse(other).isEmpty());
      }
    }
    return false;
  }

  long values() {
    return cells.stream().filter(cell -> Kind.of(cell).isValue()).count();
  }

  long distinctCells() {
    return cells.stream().filter(cell -> !cell.isEmpty()).distinct().count();
  }
}
