package org.scalims.cli;

import static org.scalims.cli.BenchOutput.decimal;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.scalims.cli.BenchOutput.Result;
import org.scalims.simulator.bench.ThesisBench;
import org.scalims.simulator.bench.ThesisBench.Run;
import org.scalims.simulator.engine.Policy;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "thesis",
    description =
        "Rerun the thesis's experiments (section 2.6.2): its hybrid against proactive and reactive scaling.",
    footer = "  scalims bench thesis --json")
final class ThesisBenchCommand implements Runnable {
  @Mixin BenchOutput output = new BenchOutput();

  @Override
  public void run() {
    ThesisBench bench = ThesisBench.run(System.err::println);
    Table table =
        new Table(
            "EXPERIMENT",
            "POLICY",
            "CREATED",
            "INSTANCE-HOURS",
            "LOST %",
            "FLOW LOSS % P50/90/99",
            "ROUND TRIP MS P50/90/99");
    for (Run run : bench.runs()) {
      table.add(
          run.experiment(),
          run.policy(),
          decimal(run.instancesCreated(), 1),
          decimal(run.instanceHours(), 2),
          decimal(run.lostPercent(), 2),
          percentiles(run.flowLossPercent(), 1),
          percentiles(run.flowRoundTripMs(), 0));
    }
    List<Run> hybrid = bench.of(Policy.THESIS);
    List<Run> reactive = bench.of(Policy.REACTIVE);
    List<Result> results =
        IntStream.range(0, hybrid.size())
            .mapToObj(
                i ->
                    Result.of(
                        hybrid.get(i).experiment() + "-vs-reactive",
                        hybrid.get(i).instancesCreated(),
                        reactive.get(i).instancesCreated(),
                        "instances created"))
            .toList();
    output.print(results, bench.runs(), table.toString());
  }

  private static String percentiles(List<Double> distribution, int places) {
    return IntStream.of(50, 90, 99)
        .mapToObj(p -> decimal(distribution.get(p), places))
        .collect(Collectors.joining(" / "));
  }
}
