package org.scalims.common.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.Failure;

class TimeSeriesTest {
  private static final List<String> CLEAN =
      List.of(
          "2024-03-13T14:05:00Z 1234.5", "2024-03-13T14:10:00Z -1.0", "2024-03-13T14:15:00Z 7.0");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "timestamp,value\n2024-03-13T14:05:00Z,1234.5\n2024-03-13T14:10:00Z,\n2024-03-13T14:15:00Z,7",
        "\ufeffZeit;Anrufe\r\n13.03.2024 14:05;1.234,5\r\n13.03.2024 14:10;\r\n13.03.2024 14:15;7\r\n;\r\n",
        "Calls\nRows,3\n\nWhen, N\n3/13/24 2:05 PM, \"1,234.5\"\n3/13/24 2:10 PM,n/a\n3/13/24 2:15 PM,7\nTotal,1241.5",
        "# no header\n1710338700\t1 234,5\n1710339000\t\n\n1710339300\t7\nSource: the switch",
        "id,value,ts\n,calls,ms\n1,1.2345e3,1710338700000\n2,,1710339000000\n3,7,1710339300000",
        "sep=;\nDate;Time;N\n13-Mar-2024;14:05;1234.5\n13-Mar-2024;14:10;-\n13-Mar-2024;14:15;7",
        "t,n\n\"Mar 13, 2024 19:35:00 +0530\",1234.5\nt,n\n20240313T141000Z,\n2024/03/13 09:15-05:00,7",
      })
  void aFileReadsTheSameHoweverItWasSaved(String text) {
    assertThat(describe(series(text, ZoneOffset.UTC))).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16", "UTF-16LE", "x-UTF-16LE-BOM", "windows-1252"})
  void theEncodingIsFound(String charset, @TempDir Path directory) throws IOException {
    Path file = directory.resolve("load.csv");
    Files.writeString(file, "jour;reçus\n2024-03-13;5\n", Charset.forName(charset));
    assertThat(CsvFile.read(file).column("2").name()).isEqualTo("reçus");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t,v~01/02/2024,1~01/03/2024,2     | f.csv:2: column "t": "01/02/2024" may have the day or the month first
          t;v~2024-01-01;1,234              | f.csv:2: column "v": "1,234" may have decimals or a thousands
          t;v~2024-01-01;1,5~2024-01-02;1.5 | f.csv:3: column "v": "1.5" does not have the decimal mark
          t,value~2024-01-01,about 5        | f.csv:2: column "value": "about 5" is not a number
          t,v~soon,5~2024-01-02,6           | f.csv:2: column "t": "soon" is not a time
          t,v~2024-02-30,5                  | f.csv:2: column "t": "2024-02-30" is not a day of the calendar
          t,v~2024-03-31 02:30,5            | never happened in Europe/Berlin
          t,v~2024-01-01,1,5                | f.csv:2: 3 cells in a table of 2 columns
          t,a,b~2024-01-01,1,5              | numbers are in column "a", column "b"
          t,v                               | no row holds a number or a time
          """)
  void whatIsWrongOrAmbiguousIsNamed(String text, String message) {
    assertThatThrownBy(() -> series(text.replace('~', '\n'), ZoneId.of("Europe/Berlin")))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message);
  }

  @Test
  void oneRowSettlesTheFormatOfItsWholeColumn() {
    assertThat(describe(series("t;v\n01/02/2024;1,230\n13/02/2024;950", ZoneOffset.UTC)))
        .containsExactly("2024-02-01T00:00:00Z 1230.0", "2024-02-13T00:00:00Z 950.0");
  }

  @ParameterizedTest
  @CsvSource({"00:00 01:00 02:00 02:00 03:00, 3600", "01:30 02:00 02:30 02:00 02:30 03:00, 1800"})
  void theHourThatClocksRepeatIsReadInOrder(String clocks, long stepSeconds) {
    String text = (" " + clocks).replaceAll(" (\\S+)", "2024-10-27 $1,1\n");
    List<Instant> times =
        series(text, ZoneId.of("Europe/Berlin")).points().stream().map(p -> p.time()).toList();
    for (int i = 1; i < times.size(); i++) {
      assertThat(times.get(i)).isEqualTo(times.get(i - 1).plusSeconds(stepSeconds));
    }
  }

  private static TimeSeries series(String text, ZoneId zone) {
    return TimeSeries.of(CsvFile.parse("f.csv", text), Optional.empty(), Optional.empty(), zone);
  }

  private static List<String> describe(TimeSeries series) {
    return series.points().stream().map(p -> p.time() + " " + p.value().orElse(-1)).toList();
  }
}
