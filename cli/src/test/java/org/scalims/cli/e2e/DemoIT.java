package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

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

    JsonNode simulated =
        Lab.JSON.readTree(
            Scalims.run(
                    "simulate",
                    Scalims.HOME.resolve("examples/demo-calls.yaml"),
                    "--deployment",
                    Scalims.HOME.resolve("examples/demo.yaml"),
                    "--policy",
                    "scalims",
                    "--boot-time",
                    "500ms",
                    "--call-length-sigma",
                    0,
                    "--json")
                .succeeded()
                .out());
    assertThat(3600 * simulated.requiredAt("/policies/0/instanceHours/mean").asDouble())
        .as("the simulator's instance-seconds")
        .isCloseTo(report.requiredAt("/instances/seconds").asDouble(), withinPercentage(15));
  }
}
