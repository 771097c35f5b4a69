package org.scalims.simulator.bench;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.scalims.simulator.engine.Experiment;
import org.scalims.simulator.engine.Outcome;
import org.scalims.simulator.engine.Policy;
import org.scalims.simulator.study.Cores;
import org.scalims.simulator.study.Trial;

/** Instance-hours at equal call quality, over a day and over a ramp. */
public record ScalingBench(List<Run> runs) {
  private static final int SEED = 1;

  /**
   * One ramp is a few thousand calls and a dozen starts, so chance moves its figures by several
   * percent.
   */
  private static final int RAMPS = 10;

  public record Run(
      String workload,
      String policy,
      double instanceHours,
      double headroom,
      double lostPercent,
      double refusedPercent,
      boolean withinLimit) {}

  /** Ours and a baseline on the same workload. */
  public record Match(Run ours, Run baseline) {
    public String name() {
      return baseline.workload() + "-vs-" + baseline.policy();
    }
  }

  private record Job(String workload, List<Experiment> seeds, Policy policy) {
    Run run() {
      Trial trial = Trial.atEqualQuality(seeds, policy);
      Outcome.Packets packets = trial.packets();
      return new Run(
          workload,
          policy.label(),
          trial.mean(Outcome::instanceHours),
          trial.headroom(),
          100 * packets.share(packets.lost()),
          100 * packets.share(packets.refused()),
          trial.withinLimit());
    }

    @Override
    public String toString() {
      return workload + ", " + policy.label();
    }
  }

  public static Trace generatedTrace() {
    return Trace.generated(SEED);
  }

  public static ScalingBench run(Trace trace, Consumer<String> progress) {
    List<Experiment> day = List.of(Day.of(trace, SEED));
    List<Experiment> ramp = IntStream.range(SEED, SEED + RAMPS).mapToObj(Ramps::ramp).toList();
    List<Job> jobs =
        List.of(
            new Job("day", day, Policy.SCALIMS),
            new Job("day", day, Policy.HPA),
            new Job("day", day, Policy.THESIS),
            new Job("day", day, Policy.CLAIRVOYANT),
            new Job("ramp", ramp, Policy.SCALIMS),
            new Job("ramp", ramp, Policy.HPA));
    return new ScalingBench(Cores.map(jobs, Job::run, progress));
  }

  public List<Match> matches() {
    return runs.stream()
        .filter(ScalingBench::isOurs)
        .flatMap(
            ours ->
                runs.stream()
                    .filter(other -> !isOurs(other) && other.workload().equals(ours.workload()))
                    .map(baseline -> new Match(ours, baseline)))
        .toList();
  }

  private static boolean isOurs(Run run) {
    return run.policy().equals(Policy.SCALIMS.label());
  }
}
