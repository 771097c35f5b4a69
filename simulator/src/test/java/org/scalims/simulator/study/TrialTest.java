package org.scalims.simulator.study;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.scalims.simulator.bench.Ramps;
import org.scalims.simulator.engine.Experiment;
import org.scalims.simulator.engine.Outcome;
import org.scalims.simulator.engine.Policy;

class TrialTest {
  private static final List<Experiment> RAMPS = List.of(Ramps.ramp(1), Ramps.ramp(2));

  @Test
  void baselineGetsTheLeastHeadroomThatKeepsTheLimitAndStillCostsMore() {
    Trial hpa = Trial.atEqualQuality(RAMPS, Policy.HPA);
    Trial ours = Trial.atEqualQuality(RAMPS, Policy.SCALIMS);

    assertThat(hpa.withinLimit()).isTrue();
    assertThat(Trial.run(RAMPS, Policy.HPA, hpa.headroom() - 0.03).withinLimit()).isFalse();
    assertThat(ours.withinLimit()).isTrue();
    assertThat(ours.mean(Outcome::instanceHours))
        .isLessThan(0.8 * hpa.mean(Outcome::instanceHours));
  }

  @Test
  void confidenceIntervalIsStudents() {
    assertThat(Estimate.of(new double[] {9, 10, 11}).format(2)).isEqualTo("10.00 ± 2.48");
    assertThat(Estimate.of(new double[] {9}).ci95()).isEmpty();
  }
}
