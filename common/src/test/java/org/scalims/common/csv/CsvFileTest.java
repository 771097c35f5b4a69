package org.scalims.common.csv;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class CsvFileTest {
  private static final CsvFile CALLS =
      CsvFile.parse(
          "calls.csv",
          """
          Start;Duration (s);From region
          2024-03-13 14:05;1:02:03;tokyo
          2024-03-13 14:06;61,5;"hong;kong"
          2024-03-13 14:07;;london
          2024-03-13 14:08;2:30;london
          """);

  @Test
  void durationsAreSecondsOrClockTimes() {
    assertThat(CALLS.column("duration").seconds()).containsExactly(3723, 61.5, Double.NaN, 150);
  }

  @Test
  void aColumnIsFoundByNameNumberOrContent() {
    Column from = CALLS.column("from_region");
    assertThat(from.text(1)).isEqualTo("hong;kong");
    assertThat(CALLS.column("3")).isSameAs(from);
    assertThat(CALLS.holding(Kind.TEXT)).containsExactly(from);
    assertThatThrownBy(() -> CALLS.column("to")).hasMessageContaining("it has column \"Start\"");
  }

  @Test
  void aLatencyTableMayHaveBlanksAndDifferentRowsAndColumns() {
    RoundTrips table =
        RoundTrips.of(
            CsvFile.parse(
                "rtt.csv",
                """
                Latency in ms
                ;Hong Kong;Tokyo;Oslo
                Hong Kong;;52,190;
                Tokyo;;;250,5
                Lima;300;;
                """));
    assertThat(table.regions()).containsExactly("Hong Kong", "Tokyo", "Lima", "Oslo");
    assertThat(table.roundTripMs("tokyo", "hong-kong")).hasValue(52.19);
    assertThat(table.roundTripMs("Oslo", "Oslo")).hasValue(0);
    assertThat(table.roundTripMs("Lima", "Oslo")).isEmpty();
  }

  @Test
  void writtenTextStaysText() {
    StringWriter out = new StringWriter();
    new CsvOutput(out).row(List.of("=1+1", "-2.5", "a,\"b\"", ""));
    assertThat(out).hasToString("'=1+1,-2.5,\"a,\"\"b\"\"\",\n");
  }
}
