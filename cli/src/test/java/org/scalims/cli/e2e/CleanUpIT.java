package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** However a lab ends, the machine is left as it was. */
@ExtendWith(UsesTheLab.class)
class CleanUpIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  /** The router's, and a host's and a users' for each of two sites. Any more are the switches'. */
  private static final int LAB_NAMESPACES = 5;

  @TempDir static Path directory;
  private static Path twoSites;

  @BeforeAll
  static void writeDeployment() throws Exception {
    twoSites =
        Files.writeString(
            directory.resolve("two.yaml"), "sites: [{name: a, id: 1}, {name: b, id: 2}]\n");
  }

  @AfterEach
  void down() throws Exception {
    Scalims.run("lab", "down").succeeded();
  }

  private static Scalims upUntil(int namespaces) throws Exception {
    Scalims up = Scalims.start("lab", "up", twoSites);
    await()
        .atMost(PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(() -> Host.namespaces().size() >= namespaces);
    return up;
  }

  @ParameterizedTest(name = "SIG{0} when {1} namespaces exist")
  @CsvSource({"INT, 1", "INT, " + (LAB_NAMESPACES + 1), "TERM, " + (LAB_NAMESPACES + 1)})
  void signalDuringUpLeavesNothing(String signal, int namespaces) throws Exception {
    Scalims.Result result = upUntil(namespaces).signal(signal);

    assertThat(result.exitCode()).isNotZero();
    assertThat(result.err()).doesNotContain("\tat ");
    Host.assertNothingLeft();
  }

  @Test
  void failedStartGivesTheControllersLastWordsAndLeavesNothing(@TempDir Path bin) throws Exception {
    Path broken = bin.resolve("ovsdb-tool");
    Files.writeString(broken, "#!/bin/sh\necho the disk is full >&2\nexit 1\n");
    assertThat(broken.toFile().setExecutable(true)).isTrue();

    Scalims.Result result =
        Scalims.runUnder(
            List.of("env", "PATH=" + bin + ":" + System.getenv("PATH")), "lab", "up", twoSites);

    assertThat(result.complaint()).contains("the controller of", "the disk is full");
    Host.assertNothingLeft();
  }

  @Test
  void upAfterAKilledUpCleansUpFirst() throws Exception {
    upUntil(LAB_NAMESPACES + 1).signal("KILL");

    assertFreshLabReplacesTheDebris();
  }

  @Test
  void upAfterAKilledDemoCleansUpFirst() throws Exception {
    Scalims demo = Scalims.start("demo");
    await().atMost(PATIENCE).until(() -> demo.outputSoFar().contains("http://"));
    assertThat(Scalims.run("lab", "up").refusal()).contains("demo");
    demo.signal("KILL");

    assertFreshLabReplacesTheDebris();
  }

  private static void assertFreshLabReplacesTheDebris() throws Exception {
    List<Long> debris = Host.labProcesses();
    assertThat(debris).isNotEmpty();

    Scalims.run("lab", "up", twoSites).succeeded();

    assertThat(Host.labProcesses()).doesNotContainAnyElementsOf(debris);
    Lab lab = Lab.info();
    try (Call call = Call.between(lab.site("a"), lab.site("b"))) {
      call.assertWhole();
    }
    Scalims.run("lab", "down").succeeded();
    Host.assertNothingLeft();
  }

  @Test
  void ctrlCDuringTheDemosCallsLeavesNothing() throws Exception {
    Scalims demo = Scalims.start("demo");
    await().atMost(PATIENCE).until(() -> demo.outputSoFar().contains("http://"));
    Lab lab = Lab.info();
    await().atMost(PATIENCE).until(() -> lab.status().get("calls").asInt() > 0);

    assertThat(demo.signal("INT").err()).doesNotContain("\tat ");
    Host.assertNothingLeft();
  }

  @Test
  void downWithNoLabIsFine() throws Exception {
    assertThat(Scalims.run("lab", "down").succeeded().out()).isEmpty();
  }
}
