package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** One site with room for two transcoders of four flows each, planned by the Python examples. */
@ExtendWith(UsesTheLab.class)
class FullSiteIT {
  private static final String DEPLOYMENT =
      """
      sites: [{name: a, id: 1, maxInstances: 2}]
      chain: [{name: transcoder, capacityPps: 220}]
      scaling:
        interval: 5s
        planner: {command: [python3, planner.py], directory: '%s'}
        forecaster: {command: [python3, forecaster.py], directory: '%<s'}
      """;

  @Test
  void offersStartAnInstanceAndTheCallTooManyIsRefusedWithoutHarm(@TempDir Path directory)
      throws Exception {
    Scalims.run(
            "lab",
            "up",
            Files.writeString(
                directory.resolve("lab.yaml"),
                DEPLOYMENT.formatted(Scalims.HOME.resolve("examples/plugins"))))
        .succeeded();
    Lab lab = Lab.info();
    Lab.Site site = lab.site("a");
    await().atMost(Duration.ofSeconds(30)).until(() -> lab.status().path("interval").asInt() > 0);
    assertThat(Host.RUN_DIRECTORY.resolve("global.log"))
        .content()
        .contains("round 1: ")
        .doesNotContain("stands in");

    try (Call first = Call.between(site, site);
        Call second = Call.between(site, site);
        Call third = Call.between(site, site);
        Call fourth = Call.between(site, site);
        Phone late = new Phone(site);
        Ng ng = new Ng(site)) {
      assertThat(
              ng.ask(
                  Map.of(
                      "command", "offer", "call-id", "late", "from-tag", "a", "sdp", late.sdp())))
          .containsEntry("error-reason", "Parallel session limit reached");
      Stream.of(first, second, third, fourth).forEach(Call::assertWhole);
    }
  }
}
