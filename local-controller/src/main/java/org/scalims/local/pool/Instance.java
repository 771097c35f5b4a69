package org.scalims.local.pool;

import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.scalims.common.model.InstanceInfo;
import org.scalims.common.model.InstanceState;
import org.scalims.common.model.PairLoad;

/** One running process of a function. Its pool owns its state; steering tells it of its flows. */
public final class Instance {
  private final InstanceSpec spec;
  private final OverloadDetector detector;
  private final Turnover turnover;
  private final Instant launchedAt;
  private InstanceState state = InstanceState.STARTING;
  private long pid;
  private int mediaFlows;
  private Sample sample = Sample.NONE;
  private @Nullable Instant sampledAt;
  private Load load = Load.IDLE;

  Instance(Instant now, InstanceSpec spec, OverloadDetector detector, Turnover turnover) {
    this.launchedAt = now;
    this.turnover = turnover;
    this.spec = spec;
    this.detector = detector;
  }

  public InstanceSpec spec() {
    return spec;
  }

  public void flowAdded() {
    mediaFlows++;
    turnover.flowBegan();
  }

  public void flowRemoved() {
    mediaFlows--;
    turnover.flowEnded();
  }

  /** What would be lost if it stopped now. */
  int flows() {
    return mediaFlows + sample.commitments();
  }

  /**
   * How many more flows fit under a packet rate. A flow that sends more than usual counts for more.
   */
  int roomBelow(double limitPps) {
    int byCount = flowsWithin(limitPps) - mediaFlows;
    return mediaFlows == 0
        ? byCount
        : Math.max(
            0,
            Math.min(
                byCount,
                (int) Math.round((limitPps - load.packetsPerSecond()) / PairLoad.FLOW_PPS)));
  }

  /** What an idle instance can take: at least one flow, however small it is. */
  static int flowsWithin(double limitPps) {
    return Math.max(1, (int) (limitPps / PairLoad.FLOW_PPS));
  }

  public boolean ready() {
    return state != InstanceState.STARTING;
  }

  Instant launchedAt() {
    return launchedAt;
  }

  public InstanceState state() {
    return state;
  }

  OverloadDetector detector() {
    return detector;
  }

  Load load() {
    return load;
  }

  void become(InstanceState next) {
    if (!state.mayBecome(next)) {
      throw new IllegalStateException(spec.id() + " cannot go from " + state + " to " + next);
    }
    state = next;
  }

  void runsAs(long processId) {
    pid = processId;
  }

  /** Returns the phones' transactions since the sample before. */
  long sampled(Instant now, Sample next) {
    long transactions = 0;
    if (sampledAt != null && now.isAfter(sampledAt)) {
      Duration elapsed = Duration.between(sampledAt, now);
      load = Load.between(sample, next, elapsed);
      detector.observe(load, elapsed);
      transactions = Math.max(0, next.phoneTransactions() - sample.phoneTransactions());
    }
    sample = next;
    sampledAt = now;
    return transactions;
  }

  InstanceInfo info(Optional<String> address) {
    return new InstanceInfo(
        spec.id(),
        spec.function(),
        state,
        flows(),
        pid,
        address,
        load.packetsPerSecond(),
        load.busyShare(),
        sample.drops(),
        sample.alerts());
  }
}
