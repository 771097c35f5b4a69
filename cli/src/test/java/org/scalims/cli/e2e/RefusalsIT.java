package org.scalims.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** What cannot work gets one line, before anything is started. */
@ExtendWith(UsesTheLab.class)
class RefusalsIT {
  private static final String ONE_SITE = "sites: [{name: a, id: 1}]\n";

  @TempDir Path directory;

  /** A run that builds says so, which would be a second line. */
  @BeforeAll
  static void build() throws Exception {
    Scalims.run("lab", "up", "/dev/null").complaint();
  }

  @AfterEach
  void nothingWasStarted() {
    Host.assertNothingLeft();
  }

  private Path write(String name, String text) throws Exception {
    return Files.writeString(directory.resolve(name), text);
  }

  @Test
  void badDeploymentIsRefusedByFileLineAndField() throws Exception {
    Path file = write("bad.yaml", ONE_SITE + "scaling:\n  interval: soon\n");

    assertThat(Scalims.run("lab", "up", file).refusal()).contains(file + ":3: scaling.interval");
  }

  @Test
  void badGraphIsRefusedByFileAndLine() throws Exception {
    Path graph = write("ids.click", "FromPort(0)\n  -> Idz\n  -> ToPort(0);\n");
    Path file = write("lab.yaml", ONE_SITE + "chain: [{name: ids, graph: ids.click}]\n");

    assertThat(Scalims.run("lab", "up", file).refusal()).contains(graph + ":2", "Idz");
  }

  @Test
  void badScenarioIsRefusedByFileAndLine() throws Exception {
    Path file = write("calls.yaml", "# Calls.\ncolour: blue\n");

    assertThat(Scalims.run("calls", file).refusal()).contains(file + ":2", "colour");
  }

  @Test
  void reportThatCannotBeWrittenIsRefused() throws Exception {
    Path report = directory.resolve("absent/report.json");

    assertThat(Scalims.run("demo", "--report", report).refusal()).contains(report.toString());
  }

  @Test
  void missingProgramIsNamedWithItsPackage() throws Exception {
    for (String bin : System.getenv("PATH").split(":", -1)) {
      for (File program : Objects.requireNonNullElse(new File(bin).listFiles(), new File[0])) {
        Path link = directory.resolve(program.getName());
        if (!program.getName().equals("redis-server")
            && !Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(link, program.toPath());
        }
      }
    }

    assertThat(Scalims.runUnder(List.of("env", "PATH=" + directory), "lab", "up").refusal())
        .contains("redis-server is missing", "install the package");
  }

  @Test
  void busyApiPortIsNamed() throws Exception {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String api = "127.0.0.1:" + busy.getLocalPort();
      Path file = write("lab.yaml", ONE_SITE + "global: {api: '" + api + "'}\n");

      assertThat(Scalims.run("lab", "up", file).refusal()).contains(api, "in use");
    }
  }

  @Test
  void userWithoutRootIsToldToUseSudo() throws Exception {
    // The user nobody, who may read the checkout even if it lies in a private home.
    List<String> nobody =
        List.of(
            "setpriv",
            "--reuid=65534",
            "--regid=65534",
            "--clear-groups",
            "--inh-caps=+dac_read_search",
            "--ambient-caps=+dac_read_search");

    assertThat(Scalims.runUnder(nobody, "lab", "up").refusal()).contains("needs root", "sudo");
    assertThat(Scalims.runUnder(nobody, "demo").refusal()).contains("needs root", "sudo");
  }
}
