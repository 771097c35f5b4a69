package org.scalims.simulator.study;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scalims.simulator.engine.Experiment;
import org.scalims.simulator.engine.Outcome;
import org.scalims.simulator.engine.Policy;
import org.scalims.simulator.engine.Simulation;

/** A policy's outcomes over the seeds of one workload, all at one headroom. */
public record Trial(Policy policy, List<Outcome> outcomes) {
  /** The share of packets that a policy may lose or refuse in a comparison at equal quality. */
  public static final double UNDELIVERED_LIMIT = 0.001;

  private static final int MAX_HEADROOM_PERCENT = 90;

  /** At the policy's usual headroom. */
  public static Trial run(List<Experiment> seeds, Policy policy) {
    return new Trial(policy, seeds.stream().map(seed -> Simulation.run(seed, policy)).toList());
  }

  public static Trial run(List<Experiment> seeds, Policy policy, double headroom) {
    return new Trial(
        policy, seeds.stream().map(seed -> Simulation.run(seed, policy, headroom)).toList());
  }

  /**
   * Ours as it is configured, and a baseline at the cheapest headroom, in whole percents, that
   * keeps the limit. A baseline that no headroom helps runs at its usual one, and so shows a loss
   * over the limit.
   */
  public static Trial atEqualQuality(List<Experiment> seeds, Policy policy) {
    return policy == Policy.SCALIMS
        ? run(seeds, policy)
        : cheapest(percent -> run(seeds, policy, percent / 100.0))
            .orElseGet(() -> run(seeds, policy));
  }

  /**
   * Bisects for the least headroom that is enough, then tries two more, since cost is not quite
   * monotonic.
   */
  private static Optional<Trial> cheapest(IntFunction<Trial> run) {
    Map<Integer, Trial> tried = new TreeMap<>();
    IntFunction<Trial> at = percent -> tried.computeIfAbsent(percent, run::apply);
    int tooLittle = -1;
    int enough = MAX_HEADROOM_PERCENT + 1;
    while (enough - tooLittle > 1) {
      int percent = tooLittle < 0 ? 0 : Math.min((tooLittle + enough) / 2, 2 * tooLittle + 8);
      if (at.apply(percent).withinLimit()) {
        enough = percent;
      } else {
        tooLittle = percent;
      }
    }
    Stream<Trial> beyond =
        IntStream.rangeClosed(enough + 1, Math.min(enough + 2, MAX_HEADROOM_PERCENT)).mapToObj(at);
    return Stream.concat(List.copyOf(tried.values()).stream(), beyond)
        .filter(Trial::withinLimit)
        .min(Comparator.comparingDouble(trial -> trial.mean(Outcome::cost)));
  }

  public double headroom() {
    return outcomes.get(0).headroom();
  }

  /** Of all seeds together. */
  public Outcome.Packets packets() {
    return outcomes.stream().map(Outcome::packets).reduce(Outcome.Packets::plus).orElseThrow();
  }

  public boolean withinLimit() {
    return packets().undeliveredShare() <= UNDELIVERED_LIMIT;
  }

  public double mean(ToDoubleFunction<Outcome> measure) {
    return estimate(measure).mean();
  }

  public Estimate estimate(ToDoubleFunction<Outcome> measure) {
    return Estimate.of(outcomes.stream().mapToDouble(measure).toArray());
  }
}
