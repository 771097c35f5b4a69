package org.scalims.simulator.bench;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.scalims.simulator.engine.Experiment;
import org.scalims.simulator.engine.Outcome;
import org.scalims.simulator.engine.Policy;
import org.scalims.simulator.study.Cores;
import org.scalims.simulator.study.Trial;

/** The experiments of the thesis's section 2.6.2, with its own measures. */
public record ThesisBench(List<Run> runs) {
  private static final List<Integer> CHANGE_INTERVALS_SECONDS = List.of(20, 30, 40, 50, 60);
  private static final List<Integer> START_DELAYS_SECONDS = List.of(60, 120, 180, 240, 300);
  private static final List<Policy> POLICIES =
      List.of(Policy.PROACTIVE, Policy.REACTIVE, Policy.THESIS, Policy.SCALIMS);
  private static final int SEEDS = 5;

  /**
   * Means over the seeds.
   *
   * @param experiment its kind, and its change interval or start delay
   * @param instancesCreated media instances and CSCFs together, as the thesis counts them
   * @param flowLossPercent the 0th to 100th percentile over flows; likewise {@code
   *     flowRoundTripMs}, which is twice a flow's one-way delay
   */
  public record Run(
      String experiment,
      String policy,
      double instancesCreated,
      double instanceHours,
      double lostPercent,
      List<Double> flowLossPercent,
      List<Double> flowRoundTripMs) {}

  private record Job(String name, List<Experiment> seeds, Policy policy) {
    Run run() {
      Trial trial = Trial.run(seeds, policy);
      return new Run(
          name,
          policy.label(),
          trial.mean(outcome -> (double) (outcome.mediaCreated() + outcome.cscfsCreated())),
          trial.mean(Outcome::instanceHours),
          100 * trial.packets().undeliveredShare(),
          IntStream.rangeClosed(0, 100)
              .mapToObj(p -> trial.mean(outcome -> 100 * outcome.flowLoss().get(p)))
              .toList(),
          IntStream.rangeClosed(0, 100)
              .mapToObj(p -> trial.mean(outcome -> 2 * outcome.flowDelayMs().get(p)))
              .toList());
    }

    @Override
    public String toString() {
      return name + ", " + policy.label();
    }
  }

  public static ThesisBench run(Consumer<String> progress) {
    List<Job> jobs = new ArrayList<>();
    for (int seconds : CHANGE_INTERVALS_SECONDS) {
      List<Experiment> seeds =
          IntStream.rangeClosed(1, SEEDS)
              .mapToObj(seed -> Ramps.simultaneousStart(Duration.ofSeconds(seconds), seed))
              .toList();
      POLICIES.forEach(policy -> jobs.add(new Job("simultaneous-" + seconds + "s", seeds, policy)));
    }
    for (int seconds : START_DELAYS_SECONDS) {
      List<Experiment> seeds =
          IntStream.rangeClosed(1, SEEDS)
              .mapToObj(seed -> Ramps.asynchronousStart(Duration.ofSeconds(seconds), seed))
              .toList();
      POLICIES.forEach(policy -> jobs.add(new Job("asynchronous-" + seconds + "s", seeds, policy)));
    }
    return new ThesisBench(Cores.map(jobs, Job::run, progress));
  }

  /** A policy's run of each experiment, in the same order for every policy. */
  public List<Run> of(Policy policy) {
    return runs.stream().filter(run -> run.policy().equals(policy.label())).toList();
  }
}
