package org.scalims.simulator.workload;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.csv.CsvFile;
import org.scalims.common.model.SiteId;
import org.scalims.simulator.engine.Call;

class CallFileTest {
  private static final CallFile.Columns UNNAMED =
      new CallFile.Columns(
          Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty(), Optional.empty());

  private static Workload read(String csv, CallFile.Columns columns, Duration last) {
    return CallFile.read(
        CsvFile.parse("calls.csv", csv),
        columns,
        new CallFile.Settings(
            ZoneId.of("Europe/Berlin"),
            last,
            1,
            CallLengths.fixed(Duration.ofMinutes(1)),
            List.of("site")));
  }

  private static Workload read(String csv) {
    return read(csv, UNNAMED, Duration.ofDays(1));
  }

  private static List<Call> calls(Workload workload) {
    Traffic traffic = workload.traffic();
    return StreamSupport.stream(
            traffic
                .calls(region -> new SiteId(1 + traffic.regions().indexOf(region)), 1)
                .spliterator(),
            false)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "start,duration,from,to\n2024-03-13T09:00:00Z,90,Oslo,Rome\n2024-03-13T09:00:30Z,1.5,Rome,Rome",
        "\ufeffCalls of March\n\nStart;Duration (min);Caller region;Callee region\n13.03.2024 10:00:00;1,5;Oslo;Rome\n13.03.2024 10:00:10;0;;\n13.03.2024 10:00:30;0,025;ROME;rome\n",
        "start,end,origin,destination\n2024-03-13 10:00:00,2024-03-13 10:01:30,Oslo,Rome\n2024-03-13 10:00:30,2024-03-13 10:00:31.5,Rome,Rome",
        "src,dst,calldate,duration_ms,src_region,dst_region\n4711,4712,1710320400,90000,Oslo,Rome\n4713,4714,1710320430,1500,Rome,Rome"
      })
  void recordsGiveTheSameCallsHoweverTheyWereExported(String csv) {
    Workload workload = read(csv);
    assertThat(workload.traffic().start()).isEqualTo(Instant.parse("2024-03-13T09:00:00Z"));
    assertThat(calls(workload))
        .containsExactly(
            new Call(0, 90_000, new SiteId(1), new SiteId(2)),
            new Call(30_000, 1500, new SiteId(2), new SiteId(2)));
  }

  @Test
  void countsByColumnAndByRowAreTheSameTraffic() {
    List<Call> wide =
        calls(read("time,Oslo,Rome\n2024-03-13 10:00,600,200\n2024-03-13 10:05,,200"));
    List<Call> tall =
        calls(
            read(
                "time,region,calls\n2024-03-13 10:00,Oslo,600\n2024-03-13 10:00,Rome,200\n2024-03-13 10:05,Rome,200"));

    assertThat(wide).isEqualTo(tall).hasSizeBetween(930, 1070);
    assertThat(wide)
        .filteredOn(call -> call.startMillis() > 300_000)
        .allMatch(call -> call.caller().number() == 2);
  }

  @Test
  void rowsBeforeTheLastPartAreWarmUpAndHistory() {
    Workload workload =
        read(
            IntStream.range(0, 12)
                .mapToObj(i -> "2024-03-13T%02d:%02d:00Z,30\n".formatted(i / 4, i % 4 * 15))
                .collect(Collectors.joining()),
            UNNAMED,
            Duration.ofHours(1));

    assertThat(workload.traffic().start()).isEqualTo(Instant.parse("2024-03-13T01:30:00Z"));
    assertThat(workload.warmUp()).isEqualTo(Duration.ofMinutes(30));
    assertThat(workload.history().get("site").values())
        .hasSize(6)
        .allSatisfy(pps -> assertThat(pps).isCloseTo(200, within(1e-9)));
  }

  @Test
  void numbersOfUnknownMeaningMustBeNamed() {
    assertThatThrownBy(() -> read("1710320400,90\n1710320407,31\n1710320409,12\n1710320430,77"))
        .hasMessageContaining("may hold durations or counts");
    String csv = "Beginn;Dauer;Von\n13.03.2024 10:00;90;Oslo";
    assertThatThrownBy(() -> read(csv))
        .hasMessageContaining("column \"Dauer\" may hold durations or counts");

    CallFile.Columns named =
        new CallFile.Columns(
            Optional.empty(),
            Optional.of("dauer"),
            Optional.empty(),
            Optional.of("3"),
            Optional.empty());
    assertThat(calls(read(csv, named, Duration.ofDays(1))))
        .extracting(Call::lengthMillis)
        .containsExactly(90_000L);
  }
}
