package org.scalims.simulator.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.junit.jupiter.api.Test;
import org.scalims.simulator.engine.Experiment;

class DayTest {
  @Test
  void eachSitePlaysTheLastDayInItsOwnZoneAndHasNoneOfItAsHistory() {
    Instant lastDay = Instant.parse("2024-03-13T00:00:00Z");
    Instant noon = lastDay.plus(Duration.ofHours(12));
    Experiment day =
        Day.of(
            new Trace(
                "t",
                Duration.ofMinutes(5),
                new TreeMap<>(Map.of(noon.minus(Duration.ofDays(1)), 1.0, noon, 4.0))),
            1);

    Map<Integer, Long> callsByHour =
        StreamSupport.stream(day.calls().spliterator(), false)
            .collect(
                Collectors.groupingBy(
                    call ->
                        day.start()
                            .plusMillis(call.startMillis())
                            .atOffset(ZoneOffset.UTC)
                            .getHour(),
                    Collectors.counting()));
    assertThat(callsByHour)
        .containsOnlyKeys(3, 4, 12, 18)
        .allSatisfy(
            (hour, calls) -> assertThat(calls).isCloseTo(15 * 300 / 2, withinPercentage(6)));
    assertThat(day.history())
        .hasSize(4)
        .allSatisfy(
            past ->
                assertThat(Collections.max(past.packetsPerSecond().values()))
                    .isEqualTo(15 * 60 * 50 / 4.0));
  }
}
