package org.scalims.simulator.report;

import java.io.StringWriter;
import java.util.List;
import java.util.OptionalDouble;
import org.scalims.common.csv.CsvOutput;
import org.scalims.simulator.engine.Outcome;
import org.scalims.simulator.study.Trial;

/** A row for each interval of each run. */
public final class IntervalsCsv {
  private IntervalsCsv() {}

  /** The outcomes of each trial are those of the seeds from {@code firstSeed} up. */
  public static String of(List<Trial> trials, int firstSeed) {
    StringWriter text = new StringWriter();
    CsvOutput csv = new CsvOutput(text);
    csv.row(
        "policy",
        "seed",
        "start",
        "loadPps",
        "forecastPps",
        "capacityPps",
        "workingInstances",
        "bootingInstances",
        "warmInstances",
        "offeredPackets",
        "lostPackets",
        "refusedPackets",
        "computeCost",
        "trafficCost");
    for (Trial trial : trials) {
      int seed = firstSeed;
      for (Outcome outcome : trial.outcomes()) {
        for (Outcome.Interval it : outcome.intervals()) {
          csv.row(
              trial.policy().label(),
              String.valueOf(seed),
              it.start().toString(),
              cell(it.loadPps()),
              CsvOutput.rounded(it.forecastPps()),
              cell(it.capacityPps()),
              cell(it.workingInstances()),
              cell(it.bootingInstances()),
              cell(it.warmInstances()),
              cell(it.packets().offered()),
              cell(it.packets().lost()),
              cell(it.packets().refused()),
              cell(it.computeCost()),
              cell(it.trafficCost()));
        }
        seed++;
      }
    }
    return text.toString();
  }

  private static String cell(double number) {
    return CsvOutput.rounded(OptionalDouble.of(number));
  }
}
