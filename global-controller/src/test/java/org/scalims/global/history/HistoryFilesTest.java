package org.scalims.global.history;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.DeploymentReader;
import org.scalims.common.deployment.DeploymentWriter;
import org.scalims.common.yaml.YamlFile;

class HistoryFilesTest {
  @Test
  void arrivalsBecomePacketsByLittlesLawAndTheFutureIsLeftOut(@TempDir Path directory)
      throws IOException {
    Files.writeString(
        directory.resolve("calls.csv"),
        "time;calls\n2027-01-01 09:00;30\n2027-01-01 09:05;\n2027-01-01 09:10;7,5\n2027-01-01 09:15;99\n");
    Deployment deployment =
        DeploymentReader.read(
            Files.writeString(
                directory.resolve("d.yaml"),
                """
        sites: [{name: a, id: 1}]
        forecast:
          history: [{site: a, file: calls.csv, timeZone: Asia/Tokyo, callLength: 2min}]
          peaks: [{site: a, start: 2027-01-01 09:00+09:00, duration: 1h, users: 5}]
        """));
    Instant midnight = Instant.parse("2027-01-01T00:00:00Z");

    assertThat(HistoryFiles.read(deployment, midnight.plusSeconds(900)).get(0).packetsPerSecond())
        .isEqualTo(Map.of(midnight, 600.0, midnight.plusSeconds(600), 150.0));
    assertThat(DeploymentReader.read(YamlFile.parse("d", DeploymentWriter.write(deployment))))
        .isEqualTo(deployment);
  }
}
