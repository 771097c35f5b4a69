package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(UsesTheLab.class)
class DemoIT {
  @Test
  void demoCarriesItsCallsScalesOutAndInAndCleansUp(@TempDir Path directory) throws Exception {
    Path file = directory.resolve("report.json");

    Scalims.run("demo", "--report", file).succeeded();

    JsonNode report = Lab.JSON.readTree(file.toFile());
    assertThat(report.requiredAt("/calls/completed").asInt()).isGreaterThanOrEqualTo(100);
    assertThat(report.requiredAt("/calls/failed").asInt()).isZero();
    assertThat(report.requiredAt("/media/received").asLong()).isPositive();
    assertThat(report.requiredAt("/media/lossPercent").asDouble()).isLessThan(1);
    int peak = report.requiredAt("/instances/peak").asInt();
    assertThat(peak).isGreaterThan(12);
    assertThat(report.requiredAt("/instances/final").asInt()).isLessThan(peak);
    Host.assertNothingLeft();
  }
}
