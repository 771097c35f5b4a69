package org.scalims.simulator.bench;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.scalims.simulator.engine.Experiment;
import org.scalims.simulator.workload.CallLengths;
import org.scalims.simulator.workload.PairedUsers;
import org.scalims.simulator.workload.StockSites;
import org.scalims.simulator.workload.Traffic;
import org.scalims.traffic.schedule.SiteLoad;
import org.scalims.traffic.schedule.Spacing;

/** The loads of the thesis's section 2.6.2. Each begins cold, with no history. */
public final class Ramps {
  private static final int PEAK_USERS_PER_SECOND = 15;
  private static final Duration STEP = Duration.ofSeconds(30);
  private static final Duration START_GAP = Duration.ofMinutes(2);

  private Ramps() {}

  /**
   * The scaling benchmark's: the asynchronous start, with Poisson arrivals and heavy-tailed calls.
   */
  public static Experiment ramp(int seed) {
    return experiment(
        staggered(START_GAP), Spacing.POISSON, CallLengths.heavyTailed(Testbed.CALL_LENGTH), seed);
  }

  /** Hong Kong starts {@code startDelay} after Tokyo. */
  static Experiment asynchronousStart(Duration startDelay, int seed) {
    return asInTheThesis(staggered(startDelay), seed);
  }

  static Experiment simultaneousStart(Duration changeInterval, int seed) {
    return asInTheThesis(
        StockSites.FOUR.stream()
            .map(site -> new SiteLoad(site, Duration.ZERO, changeInterval, upAndDown(1, 6)))
            .toList(),
        seed);
  }

  private static List<SiteLoad> staggered(Duration firstGap) {
    List<Double> rates = upAndDown(5, 5);
    return List.of(
        new SiteLoad("tokyo", Duration.ZERO, STEP, rates),
        new SiteLoad("hong-kong", firstGap, STEP, rates),
        new SiteLoad("houston", firstGap.plus(START_GAP), STEP, rates),
        new SiteLoad("london", firstGap.plus(START_GAP.multipliedBy(2)), STEP, rates));
  }

  private static List<Double> upAndDown(int first, int last) {
    return IntStream.rangeClosed(first - PEAK_USERS_PER_SECOND, PEAK_USERS_PER_SECOND - last)
        .mapToObj(stepsFromPeak -> (double) (PEAK_USERS_PER_SECOND - Math.abs(stepsFromPeak)))
        .toList();
  }

  private static Experiment asInTheThesis(List<SiteLoad> loads, int seed) {
    return experiment(loads, Spacing.EVEN, CallLengths.fixed(Testbed.CALL_LENGTH), seed);
  }

  private static Experiment experiment(
      List<SiteLoad> loads, Spacing spacing, CallLengths lengths, int seed) {
    Traffic traffic = new PairedUsers(PairedUsers.UNDATED, loads, spacing, lengths);
    return Testbed.experiment(traffic, traffic.length(), Duration.ZERO, List.of(), seed);
  }
}
