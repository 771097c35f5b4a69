package org.scalims.common.csv;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.Writer;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.OptionalDouble;
import org.scalims.common.yaml.Value;

/** Writes CSV in which text stays text. The caller flushes and closes its own writer. */
public final class CsvOutput {
  private static final String FORMULA_STARTS = "=+-@\t\r";

  private final CsvWriter csv;

  public CsvOutput(Writer out) {
    csv = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).bufferSize(0).build(out);
  }

  /** A number's cell, with no exponent; blank if there is none. */
  public static String exact(OptionalDouble number) {
    return number.isPresent() ? Value.plain(number.getAsDouble()) : "";
  }

  /** The same, to seven significant digits. */
  public static String rounded(OptionalDouble number) {
    return number.isPresent()
        ? BigDecimal.valueOf(number.getAsDouble())
            .round(MathContext.DECIMAL32)
            .stripTrailingZeros()
            .toPlainString()
        : "";
  }

  public void row(String... cells) {
    row(List.of(cells));
  }

  /** Throws {@link java.io.UncheckedIOException} if the writer fails. */
  public void row(List<String> cells) {
    csv.writeRecord(cells.stream().map(CsvOutput::inert).toList());
  }

  /** An apostrophe keeps a spreadsheet from running the cell as a formula. */
  private static String inert(String cell) {
    boolean formula = cell.length() > 1 && FORMULA_STARTS.indexOf(cell.charAt(0)) >= 0;
    return formula && !Numbers.isNumber(cell) ? "'" + cell : cell;
  }
}
