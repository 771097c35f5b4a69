package org.scalims.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.scalims.common.Failure;
import picocli.CommandLine.Option;

/** How every benchmark prints its results. */
final class BenchOutput {
  @Option(names = "--json", description = "Print the results as JSON.")
  boolean json;

  /** A comparison with a {@code problem} is void, and has no ratio. */
  record Result(
      String name,
      double value,
      double baseline,
      String unit,
      Optional<Double> ratio,
      @JsonInclude(JsonInclude.Include.NON_ABSENT) Optional<String> problem) {
    static Result of(String name, double value, double baseline, String unit) {
      return new Result(
          name,
          value,
          baseline,
          unit,
          Optional.of(value / baseline).filter(Double::isFinite),
          Optional.empty());
    }

    Result voidedBy(String cause) {
      return new Result(name, value, baseline, unit, Optional.empty(), Optional.of(cause));
    }
  }

  private record Document(List<Result> results, List<?> runs) {}

  /**
   * Prints everything, then fails if any result is void.
   *
   * @param runs the measurements behind the results, for JSON; {@code runsText} shows them to
   *     people
   */
  void print(List<Result> results, List<?> runs, String runsText) {
    System.out.print(
        json ? JsonText.of(new Document(results, runs)) : runsText + "\n" + table(results));
    String problems =
        results.stream()
            .flatMap(result -> result.problem().stream())
            .distinct()
            .collect(Collectors.joining("; "));
    if (!problems.isEmpty()) {
      throw new Failure("the comparison is void: " + problems);
    }
  }

  static String decimal(double number, int places) {
    return String.format(Locale.ROOT, "%." + places + "f", number);
  }

  private static Table table(List<Result> results) {
    Table table = new Table("RESULT", "VALUE", "BASELINE", "UNIT", "RATIO");
    for (Result result : results) {
      table.add(
          result.name(),
          decimal(result.value(), 2),
          decimal(result.baseline(), 2),
          result.unit(),
          result.ratio().map(ratio -> decimal(ratio, 3)).orElse("VOID"));
    }
    return table;
  }
}
