package org.scalims.global.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.Failure;
import org.scalims.common.deployment.DeploymentReader;
import org.scalims.common.yaml.JsonFile;
import org.scalims.global.placement.PackingPlanner;
import org.scalims.global.placement.Plan;
import org.scalims.global.placement.Problem;
import org.scalims.global.snapshot.SnapshotReader;
import org.scalims.plugin.Forecaster;
import org.scalims.plugin.Placement;
import org.scalims.plugin.Snapshot;
import org.scalims.plugin.SnapshotPlanner;

class AlgorithmsTest {
  private static final Path EXAMPLES = Path.of("../examples").toAbsolutePath();
  private static final Problem PROBLEM =
      SnapshotReader.read(
              JsonFile.parse(
                  "s",
                  """
      {"sites": [{"name": "a", "maxInstances": 5}, {"name": "b"}, {"name": "c"}],
       "delayMs": [[0, 9, 9], [9, 0, 99], [9, 99, 0]], "maxDelayMs": 50, "chain": [{"name": "f", "capacityPps": 100}],
       "demand": [{"entry": "a", "exit": "b", "pps": 150}]}
      """))
          .problem();

  @TempDir Path directory;

  /** Everything in the exit, with an instance to spare. */
  public static final class AtExit implements SnapshotPlanner {
    @Override
    public Placement plan(Snapshot snapshot) {
      Snapshot.Demand demand = snapshot.demand().get(0);
      return new Placement(
          Map.of(demand.exit(), Map.of("f", 3)),
          List.of(new Placement.Path(demand.entry(), demand.exit(), List.of(demand.exit()))));
    }
  }

  /** Forecasts the sum of what it has seen, less 100. */
  public static final class Summing implements Forecaster {
    private double sum = -100;

    @Override
    public void observe(Instant start, double mean) {
      sum += mean;
    }

    @Override
    public double forecast(Instant start) {
      return sum;
    }
  }

  private Algorithms open(String scaling) throws IOException {
    return Algorithms.open(
        DeploymentReader.read(
            Files.writeString(
                directory.resolve("d.yaml"),
                "sites: [{name: a, id: 1}, {name: b, id: 2}, {name: c, id: 3}]\nscaling: {"
                    + scaling
                    + "}")));
  }

  private Algorithms shell(String script, String settings) throws IOException {
    Files.writeString(directory.resolve("planner.sh"), script);
    return open(settings + "planner: {command: [sh, planner.sh]}");
  }

  private void jar(Class<?> service, Class<?> plugin) throws IOException {
    try (JarOutputStream jar =
        new JarOutputStream(Files.newOutputStream(directory.resolve("mine.jar")))) {
      jar.putNextEntry(new JarEntry("META-INF/services/" + service.getName()));
      jar.write(plugin.getName().getBytes(UTF_8));
    }
  }

  private static List<Integer> counts(Plan plan) {
    return plan.instances().values().stream().flatMap(site -> site.values().stream()).toList();
  }

  @Test
  void pythonExamplesPlanAndForecast() throws IOException {
    try (Algorithms algorithms =
        open(
            "planner: {command: [python3, planner.py], directory: '%s'}, forecaster: {command: [python3, forecaster.py], directory: '%<s'}"
                .formatted(EXAMPLES.resolve("plugins")))) {
      Forecaster one = algorithms.forecasters().get();
      Forecaster other = algorithms.forecasters().get();
      one.observe(Instant.EPOCH, 100);
      one.observe(Instant.ofEpochSecond(50), 200);

      assertThat(one.forecast(Instant.ofEpochSecond(100))).isCloseTo(180, within(1e-9));
      assertThat(other.forecast(Instant.ofEpochSecond(100))).isZero();
      assertThat(counts(algorithms.planner().plan(PROBLEM))).containsExactly(2, 0, 0);
      assertThat(algorithms.refusals()).isZero();
    }
  }

  @Test
  void plannerFromAJarIsObeyed() throws IOException {
    jar(SnapshotPlanner.class, AtExit.class);
    try (Algorithms algorithms = open("planner: {jar: mine.jar}")) {
      assertThat(counts(algorithms.planner().plan(PROBLEM))).containsExactly(0, 3, 0);
    }
  }

  @Test
  void negativeForecastIsReplacedByTheBuiltInOne() throws IOException {
    jar(Forecaster.class, Summing.class);
    try (Algorithms algorithms = open("forecaster: {jar: mine.jar}")) {
      Forecaster forecaster = algorithms.forecasters().get();
      forecaster.observe(Instant.EPOCH, 64);
      assertThat(forecaster.forecast(Instant.ofEpochSecond(50))).isEqualTo(64);
      forecaster.observe(Instant.ofEpochSecond(50), 64);
      assertThat(forecaster.forecast(Instant.ofEpochSecond(100))).isEqualTo(28);
      assertThat(algorithms.refusals()).isOne();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"a": {"f": 2}}  | ["a"]      | 0
      {"a": {"f": 1}}  | ["a"]      | 1
      {"a": {"f": 6}}  | ["a"]      | 1
      {"a": {"f": -2}} | ["a"]      | 1
      {"a": {"f": 2.0}}| ["a"]      | 0
      {"a": {"g": 2}}  | ["a"]      | 1
      {"a": null}      | ["a"]      | 1
      {"c": {"f": 2}}  | ["c"]      | 1
      {"a": {"f": 2}}  | ["a", "a"] | 1
      {"a": {"f": 2}}  | ["z"]      | 1
      {"a": {"f": 2}}  | [null]     | 1
      {"a": {"f": 2}}  | null       | 1
      """)
  void onlyASoundPlanIsTaken(String instances, String stages, int refusals) throws IOException {
    Files.writeString(
        directory.resolve("answer"),
        "{\"instances\": %s, \"paths\": [{\"entry\": \"a\", \"exit\": \"b\", \"stages\": %s}]}\n"
            .formatted(instances, stages));
    try (Algorithms algorithms = shell("while read -r line; do cat answer; done", "")) {
      assertThat(algorithms.planner().plan(PROBLEM)).isEqualTo(new PackingPlanner().plan(PROBLEM));
      assertThat(algorithms.refusals()).isEqualTo(refusals);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"exit 3", "echo hello", "read -r line; echo null", "read -r line; echo '{}'"})
  void brokenProgramLeavesThePlanningToTheBuiltInPlanner(String script) throws IOException {
    try (Algorithms algorithms = shell(script, "")) {
      assertThat(algorithms.planner().plan(PROBLEM)).isEqualTo(new PackingPlanner().plan(PROBLEM));
      assertThat(algorithms.refusals()).isOne();
    }
  }

  @Test
  void lateProgramIsEndedWithItsChildren() throws IOException {
    try (Algorithms algorithms =
        shell("sleep 60 & echo $! > child; read -r line; echo '{}'; wait", "interval: 2s, ")) {
      algorithms.planner().plan(PROBLEM);
      ProcessHandle child =
          ProcessHandle.of(Long.parseLong(Files.readString(directory.resolve("child")).strip()))
              .orElseThrow();

      assertThat(algorithms.planner().plan(PROBLEM)).isEqualTo(new PackingPlanner().plan(PROBLEM));
      await().until(() -> child.info().command().isEmpty());
    }
  }

  @Test
  void programThatIsSlowToStartRecoversFromACrash() throws IOException {
    Files.writeString(
        directory.resolve("answer"),
        "{\"instances\": {\"a\": {\"f\": 5}}, \"paths\": [{\"entry\": \"a\", \"exit\": \"b\", \"stages\": [\"a\"]}]}\n");
    try (Algorithms algorithms =
        shell(
            "mkdir crashed 2>&- && exit 1; sleep 1; while read -r line; do cat answer; done",
            "interval: 2s, ")) {
      await().until(() -> counts(algorithms.planner().plan(PROBLEM)).get(0) == 5);
      assertThat(algorithms.refusals()).isPositive();
    }
  }

  @Test
  void pluginThatCannotBeOpenedIsAFailure() throws IOException {
    assertThatThrownBy(() -> open("planner: {jar: mine.jar}"))
        .isInstanceOf(Failure.class)
        .hasMessageEndingWith("no such file or directory");
    assertThatThrownBy(() -> open("planner: {command: [./absent]}"))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("./absent");
    jar(Forecaster.class, Summing.class);
    assertThatThrownBy(() -> open("planner: {jar: mine.jar}"))
        .isInstanceOf(Failure.class)
        .hasMessageEndingWith("must name one class, and names 0");
  }
}
