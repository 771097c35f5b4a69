package org.scalims.cli;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.scalims.common.Failure;
import org.scalims.common.csv.CsvFile;
import org.scalims.simulator.workload.CallFile;
import org.scalims.simulator.workload.CallLengths;
import org.scalims.simulator.workload.Workload;
import org.scalims.traffic.Scenario;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** What {@code simulate} plays: a scenario, or a CSV of the user's own calls. */
@SuppressWarnings("NullAway.Init") // picocli sets what is required.
final class WorkloadOptions {
  private static final Duration MAX_LAST = Duration.ofDays(31);

  @Parameters(
      paramLabel = "SCENARIO",
      description = "A scenario (.yaml, .yml or .json), or CSV of calls or of counts of calls.")
  Path file;

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "Multiplies every arrival rate (default: 1).")
  double scale = 1;

  @Option(
      names = "--call-length-sigma",
      paramLabel = "SIGMA",
      description =
          "Of the log-normal call lengths (default: 1). With 0, all calls are equally long, as in the lab.")
  double sigma = 1;

  @Option(
      names = "--call-length",
      paramLabel = "TIME",
      description = "The mean, for CSV without durations (default: 60s).")
  Optional<Duration> callLength = Optional.empty();

  @Option(
      names = "--last",
      paramLabel = "TIME",
      description = "How much of a CSV's end to play; the rest is history (default: 24h).")
  Optional<Duration> last = Optional.empty();

  @Mixin TimeOptions time = new TimeOptions();

  @Option(
      names = "--duration-column",
      paramLabel = "NAME",
      description = "The length of each call.")
  Optional<String> durationColumn = Optional.empty();

  @Option(
      names = "--value-column",
      paramLabel = "NAME",
      description = "The count of calls in each step.")
  Optional<String> valueColumn = Optional.empty();

  @Option(names = "--caller-column", paramLabel = "NAME", description = "The caller's region.")
  Optional<String> callerColumn = Optional.empty();

  @Option(names = "--callee-column", paramLabel = "NAME", description = "The callee's region.")
  Optional<String> calleeColumn = Optional.empty();

  /** {@code regions} get the calls of a file that names none. */
  Workload read(List<String> regions) {
    Limits.require("--call-length-sigma", sigma, 0, 3);
    Limits.require("--scale", scale, 1e-6, 1e6);
    if (file.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.(ya?ml|json)")) {
      if (Stream.of(
              callLength,
              last,
              time.column,
              durationColumn,
              valueColumn,
              callerColumn,
              calleeColumn)
          .anyMatch(Optional::isPresent)) {
        throw new Failure(
            file + " is a scenario; --call-length, --last and the columns are for CSV");
      }
      return Workload.of(Scenario.read(file).scaled(scale), sigma);
    }
    return CallFile.read(
        CsvFile.read(file),
        new CallFile.Columns(time.column, durationColumn, valueColumn, callerColumn, calleeColumn),
        new CallFile.Settings(
            time.zone,
            Limits.require(
                "--last", last.orElse(Duration.ofDays(1)), Duration.ofMinutes(1), MAX_LAST),
            scale,
            new CallLengths(
                Limits.require(
                    "--call-length",
                    callLength.orElse(Duration.ofMinutes(1)),
                    Duration.ofSeconds(1),
                    Duration.ofHours(1)),
                sigma),
            regions));
  }
}
