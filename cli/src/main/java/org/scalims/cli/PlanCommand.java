package org.scalims.cli;

import java.nio.file.Path;
import org.scalims.common.Text;
import org.scalims.common.deployment.Algorithm;
import org.scalims.common.yaml.JsonFile;
import org.scalims.global.placement.Plan;
import org.scalims.global.plugin.Algorithms;
import org.scalims.global.snapshot.NamedProblem;
import org.scalims.global.snapshot.PlanDocument;
import org.scalims.global.snapshot.SnapshotReader;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "plan",
    description = "Print the cheapest instances and paths for a snapshot of demand.",
    footer = "  scalims plan examples/snapshot.json")
@SuppressWarnings("NullAway.Init") // picocli sets what is required.
final class PlanCommand implements Runnable {
  enum Name {
    PACKING,
    THESIS
  }

  @Parameters(paramLabel = "SNAPSHOT", description = "The snapshot, as JSON.")
  Path snapshot;

  @Option(names = "--planner", paramLabel = "packing|thesis", description = "Default: packing.")
  Name planner = Name.PACKING;

  @Override
  public void run() {
    NamedProblem named = SnapshotReader.read(JsonFile.read(snapshot));
    Plan plan =
        Algorithms.builtInPlanner(planner == Name.THESIS ? Algorithm.THESIS : Algorithm.PACKING)
            .plan(named.problem());
    PlanDocument document = PlanDocument.of(named, plan);
    System.out.print(JsonText.of(document));
    if (!document.shortfalls().isEmpty()) {
      PlanDocument.Unmet first = document.shortfalls().get(0);
      System.err.printf(
          "scalims: the plan has %s under \"shortfalls\"; the first is of %s: %s%n",
          document.shortfalls().size(), first.cause(), Text.quote(first.message()));
    }
  }
}
