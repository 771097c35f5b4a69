package org.scalims.local.pool;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.InstanceState;

/**
 * The instances of one function in one site. Both kinds of scaling only set {@code target}; {@link
 * #reconcile} alone brings the provisioned instances to it.
 */
final class Pool {
  /** Makes an instance, if the site has a slot for it. */
  interface Launcher {
    Optional<Instance> launch(FunctionId function, String reason);
  }

  private static final Comparator<Instance> LEAST_LOADED =
      Comparator.comparingInt(Instance::flows)
          .thenComparingDouble(instance -> instance.load().packetsPerSecond());

  private final FunctionId function;
  private final Consumer<InstanceCommand> commands;
  private final List<Instance> instances = new ArrayList<>();
  private final BufferQueue buffer = new BufferQueue();
  private int target = 1;
  private String reason = "a site keeps one of each function";
  private Instant nextReaction = Instant.MIN;

  Pool(FunctionId function, Consumer<InstanceCommand> commands) {
    this.function = function;
    this.commands = commands;
  }

  int provisioned() {
    return (int) instances.stream().filter(instance -> instance.state().provisioned()).count();
  }

  void scaleTo(int count, String why) {
    target = Math.max(1, count);
    reason = why;
  }

  void adopt(Instance instance) {
    instances.add(instance);
    target = Math.max(target, provisioned());
  }

  /** Reuses, starts or parks instances. Returns whether it still lacks some for want of slots. */
  boolean reconcile(long interval, Launcher launcher) {
    if (function.equals(FunctionId.P_CSCF) && instances.stream().noneMatch(this::isPermanent)) {
      // No warm one can stand in for it, and a new one takes the lowest free port.
      launcher.launch(function, reason).ifPresent(instances::add);
    }
    while (provisioned() < target) {
      Optional<Instance> warm = buffer.reuse();
      if (warm.isPresent()) {
        change(warm.get(), InstanceState.WORKING, reason);
        continue;
      }
      Optional<Instance> started = launcher.launch(function, reason);
      if (started.isEmpty()) {
        return true;
      }
      instances.add(started.get());
    }
    // An instance that is still starting cannot stand in for one that works.
    List<Instance> serving = instances.stream().filter(Pool::serves).toList();
    serving.stream()
        .filter(instance -> !isPermanent(instance))
        .sorted(LEAST_LOADED)
        .limit(Math.max(0, serving.size() - target))
        .forEachOrdered(
            instance -> {
              change(instance, InstanceState.BUFFERED, reason);
              buffer.park(instance, interval);
            });
    return false;
  }

  private static boolean serves(Instance instance) {
    return instance.state() == InstanceState.WORKING
        || instance.state() == InstanceState.OVERLOADED;
  }

  /** The P-CSCF on the well-known port. */
  private boolean isPermanent(Instance instance) {
    return function.equals(FunctionId.P_CSCF) && instance.spec().slot() == 0;
  }

  /** Those that new work goes to: the working ones, or the overloaded when there are no others. */
  List<Instance> available() {
    List<Instance> working = inState(InstanceState.WORKING);
    return working.isEmpty() ? inState(InstanceState.OVERLOADED) : working;
  }

  Optional<Instance> leastLoaded() {
    return available().stream().min(LEAST_LOADED);
  }

  private List<Instance> inState(InstanceState state) {
    return instances.stream().filter(instance -> instance.state() == state).toList();
  }

  void reassess(Instance instance) {
    OverloadDetector detector = instance.detector();
    if (instance.state() == InstanceState.WORKING && detector.overloaded()) {
      change(
          instance,
          InstanceState.OVERLOADED,
          String.format(
              Locale.ROOT,
              "%s over threshold (%.0f packets/s, %.0f%% busy)",
              String.join(" and ", detector.persistentSignals()),
              instance.load().packetsPerSecond(),
              100 * instance.load().busyShare()));
    } else if (instance.state() == InstanceState.OVERLOADED && !detector.overloaded()) {
      change(instance, InstanceState.WORKING, "no longer overloaded");
    }
  }

  /**
   * Adds one instance if most are overloaded, then gives it as long to help as the overload took to
   * show.
   */
  void react(Instant now) {
    int overloaded = inState(InstanceState.OVERLOADED).size();
    if (2 * overloaded > provisioned() && provisioned() >= target && !now.isBefore(nextReaction)) {
      scaleTo(provisioned() + 1, overloaded + " of " + provisioned() + " instances are overloaded");
      nextReaction = now.plus(OverloadDetector.PERSISTENCE);
    }
  }

  /** Warm instances that carry no flow and were parked no later than an interval, oldest first. */
  List<Instance> idleSince(long interval) {
    return buffer.idleSince(interval);
  }

  void stop(Instance instance, String why) {
    buffer.remove(instance);
    instance.become(InstanceState.STOPPING);
    commands.accept(new InstanceCommand.Stop(instance.spec(), why));
  }

  void ended(Instance instance) {
    instances.remove(instance);
    buffer.remove(instance);
    if (instance.state().provisioned()) {
      reason = "replaces " + instance.spec().id();
    }
  }

  private void change(Instance instance, InstanceState state, String why) {
    instance.become(state);
    commands.accept(new InstanceCommand.Changed(instance.spec(), state, why));
  }
}
