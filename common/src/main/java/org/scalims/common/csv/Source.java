package org.scalims.common.csv;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.scalims.common.Failure;

/** A file's bytes, and the rows they hold once their encoding and separator are known. */
final class Source {
  private static final int MAX_BYTES = 400 << 20;
  private static final int MAX_ROW_CHARS = 1 << 18;
  private static final int SAMPLE_ROWS = 100;

  /** The comma is last, so that it loses a tie: it may be a decimal comma. */
  private static final List<Character> SEPARATORS = List.of('\t', ';', '|', ',');

  private final String name;
  private final byte[] bytes;
  private final Charset charset;

  Source(String name, byte[] bytes) {
    this.name = name;
    this.bytes = bytes;
    this.charset = charsetOf(bytes);
    if (new String(bytes, 0, Math.min(bytes.length, 1024), charset).indexOf(0) >= 0) {
      throw new Failure(name + ": not a text file; unpack it, or save the sheet as CSV");
    }
  }

  static Source read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      if (Files.size(file) <= MAX_BYTES) {
        byte[] bytes =
            Files.isRegularFile(file) ? Files.readAllBytes(file) : in.readNBytes(MAX_BYTES + 1);
        if (bytes.length <= MAX_BYTES) {
          return new Source(file.toString(), bytes);
        }
      }
    } catch (IOException e) {
      throw Failure.cannot("read " + file, e);
    }
    throw new Failure(file + ": larger than the limit of " + (MAX_BYTES >> 20) + " MB");
  }

  String name() {
    return name;
  }

  /** The separator that frees the most numbers and times; failing that, splits the most rows. */
  char separator() {
    char best = ',';
    long bestScore = 0;
    for (char separator : SEPARATORS) {
      long score = score(separator);
      if (score > bestScore) {
        best = separator;
        bestScore = score;
      }
    }
    return best;
  }

  private long score(char separator) {
    try {
      return sample(separator).stream()
          .mapToLong(row -> row.values() * (SAMPLE_ROWS + 1) + (row.cells().size() > 1 ? 1 : 0))
          .sum();
    } catch (CsvParseException e) {
      return 0;
    }
  }

  List<Row> sample(char separator) {
    return rows(separator).limit(SAMPLE_ROWS).toList();
  }

  /** All rows but blank ones and comments. The stream may throw {@link CsvParseException}. */
  Stream<Row> rows(char separator) {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .allowExtraFields(true)
        .allowMissingFields(true)
        .trimWhitespacesAroundQuotes(true)
        .maxBufferSize(MAX_ROW_CHARS)
        .ofCsvRecord(text())
        .stream()
        .map(record -> Row.of(record.getStartingLineNumber(), record.getFields()))
        .filter(row -> !row.isBlankOrComment());
  }

  private Reader text() {
    var text = new PushbackReader(new InputStreamReader(new ByteArrayInputStream(bytes), charset));
    try {
      int first = text.read();
      if (first >= 0 && first != 0xfeff) {
        text.unread(first);
      }
      return text;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Charset charsetOf(byte[] bytes) {
    int start = bytes.length < 2 ? 0 : ByteBuffer.wrap(bytes).getChar();
    if (start == 0xfeff || start == 0xfffe) {
      return UTF_16;
    } else if (start != 0 && (bytes[0] == 0 || bytes[1] == 0)) {
      return bytes[0] == 0 ? UTF_16BE : UTF_16LE;
    }
    try (Reader strict =
        new InputStreamReader(new ByteArrayInputStream(bytes), UTF_8.newDecoder())) {
      strict.transferTo(Writer.nullWriter());
      return UTF_8;
    } catch (IOException notUtf8) {
      return Charset.forName("windows-1252");
    }
  }
}
