package org.scalims.simulator.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PodAutoscalerTest {
  private final PodAutoscaler autoscaler = new PodAutoscaler(100);

  @ParameterizedTest
  @CsvSource({"10, 1090, 10", "10, 1110, 12", "1, 5000, 5", "10, 5000, 20"})
  void scalesOutBeyondTheToleranceByAtMostFourOrDouble(int current, double loadPps, int expected) {
    assertThat(autoscaler.replicas(current, loadPps)).isEqualTo(expected);
  }

  @Test
  void scalesInOnlyAfterFiveMinutesOfLowLoad() {
    autoscaler.replicas(10, 1000);
    List<Integer> replicas =
        IntStream.range(0, 20).mapToObj(period -> autoscaler.replicas(10, 150)).toList();
    assertThat(replicas.subList(0, 19)).containsOnly(10);
    assertThat(replicas.get(19)).isEqualTo(2);
  }
}
