package org.scalims.local.pool;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.NetworkFunction;
import org.scalims.common.deployment.Ports;
import org.scalims.common.deployment.Site;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.InstanceInfo;
import org.scalims.common.model.InstanceState;

/** All the instances of a site: a pool per function, and the slots that the pools share. */
public final class Fleet {
  /** A function that fails as it starts is not tried in a tight loop. */
  private static final Duration RETRY_AFTER = Duration.ofSeconds(2);

  private final Deployment deployment;
  private final Site self;
  private final Consumer<InstanceCommand> commands;
  private final Map<FunctionId, NetworkFunction> functions = new HashMap<>();
  private final Map<FunctionId, Pool> pools = new LinkedHashMap<>();
  private final Map<String, Instance> instances = new LinkedHashMap<>();
  private final Map<FunctionId, Instant> retryAt = new HashMap<>();
  private long lastSerial;
  private long mediaStarted;
  private long interval;

  public Fleet(Deployment deployment, Site self, Consumer<InstanceCommand> commands) {
    this.deployment = deployment;
    this.self = self;
    this.commands = commands;
    for (NetworkFunction function : deployment.functionsOf(self.id())) {
      functions.put(function.id(), function);
      pools.put(function.id(), new Pool(function.id(), commands));
    }
  }

  private Pool pool(FunctionId function) {
    return Objects.requireNonNull(pools.get(function));
  }

  /** Takes over an instance that an earlier controller started. */
  public void adopt(InstanceSpec spec) {
    lastSerial = Math.max(lastSerial, spec.serial());
    pool(spec.function()).adopt(register(spec));
  }

  private Instance register(InstanceSpec spec) {
    Instance instance =
        new Instance(
            spec,
            new OverloadDetector(
                Objects.requireNonNull(functions.get(spec.function())), deployment.scaling()));
    instances.put(spec.id(), instance);
    return instance;
  }

  /** The instance for a new flow; empty while none of that function runs. */
  public Optional<Instance> choose(FunctionId function) {
    return pool(function).leastLoaded();
  }

  /** Sets the counts of the functions named; others keep theirs. */
  public void scaleTo(Instant now, Map<FunctionId, Integer> counts, String reason) {
    pools.forEach(
        (function, pool) ->
            Optional.ofNullable(counts.get(function))
                .ifPresent(count -> pool.scaleTo(count, reason)));
    reconcile(now);
  }

  public void react(Instant now) {
    pools.values().forEach(pool -> pool.react(now));
  }

  public void nextInterval() {
    interval++;
  }

  /** Brings every pool to its target, and stops the warm instances whose time is up. */
  public void reconcile(Instant now) {
    int retention = deployment.scaling().bufferIntervals();
    List<FunctionId> lacking = new ArrayList<>();
    pools.forEach(
        (function, pool) -> {
          if (!now.isBefore(retryAt.getOrDefault(function, now))
              && pool.reconcile(interval, this::launch)) {
            lacking.add(function);
          }
          pool.idleSince(interval - retention - 1)
              .forEach(instance -> pool.stop(instance, "unused for " + retention + " intervals"));
        });
    lacking.forEach(this::makeRoomFor);
  }

  private Optional<Instance> launch(FunctionId function, String reason) {
    Set<Integer> taken =
        sharingSlotsWith(function)
            .map(instance -> instance.spec().slot())
            .collect(Collectors.toSet());
    IntStream slots =
        function.carriesMedia()
            ? IntStream.range(0, self.maxInstances())
            : IntStream.range(function.equals(FunctionId.P_CSCF) ? 0 : 1, Ports.SIP_PORTS);
    return slots
        .filter(slot -> !taken.contains(slot))
        .boxed()
        .findFirst()
        .filter(slot -> leavesRoomForOthers(function))
        .map(
            slot -> {
              lastSerial++;
              mediaStarted += function.carriesMedia() ? 1 : 0;
              InstanceSpec spec =
                  new InstanceSpec(
                      self.name() + "-" + function + "-" + lastSerial, lastSerial, function, slot);
              commands.accept(new InstanceCommand.Start(spec, reason));
              return register(spec);
            });
  }

  /** One function may not take the last slots while another stage has no instance at all. */
  private boolean leavesRoomForOthers(FunctionId function) {
    long absent =
        deployment.chain().stream().filter(stage -> pool(stage.id()).provisioned() == 0).count();
    return !function.carriesMedia()
        || pool(function).provisioned() == 0
        || sharingSlotsWith(function).count() + absent < self.maxInstances();
  }

  private Stream<Instance> sharingSlotsWith(FunctionId function) {
    return instances.values().stream()
        .filter(instance -> instance.spec().function().carriesMedia() == function.carriesMedia());
  }

  /** Stops one idle warm instance early, unless a slot is already about to come free. */
  private void makeRoomFor(FunctionId function) {
    if (sharingSlotsWith(function)
        .noneMatch(instance -> instance.state() == InstanceState.STOPPING)) {
      pools.values().stream()
          .flatMap(pool -> pool.idleSince(interval).stream())
          .filter(instance -> instance.spec().function().carriesMedia() == function.carriesMedia())
          .findFirst()
          .ifPresent(
              instance ->
                  pool(instance.spec().function())
                      .stop(instance, "its slot is needed for " + function));
    }
  }

  public void ready(Instant now, String id, long pid) {
    Instance instance = instances.get(id);
    if (instance != null && instance.state() == InstanceState.STARTING) {
      instance.runsAs(pid);
      instance.become(InstanceState.WORKING);
      reconcile(now);
    }
  }

  /** Returns the phones' transactions since the instance's sample before. */
  public long sampled(Instant now, String id, Sample sample) {
    Instance instance = instances.get(id);
    if (instance == null) {
      return 0;
    }
    long transactions = instance.sampled(now, sample);
    pool(instance.spec().function()).reassess(instance);
    return transactions;
  }

  /**
   * Forgets an instance whose process has gone, asked to or not, and replaces it if it is needed.
   */
  public Optional<Instance> ended(Instant now, String id) {
    Optional<Instance> ended = Optional.ofNullable(instances.remove(id));
    ended.ifPresent(
        instance -> {
          if (instance.state() == InstanceState.STARTING) {
            retryAt.put(instance.spec().function(), now.plus(RETRY_AFTER));
          }
          pool(instance.spec().function()).ended(instance);
          reconcile(now);
        });
    return ended;
  }

  public Map<FunctionId, Integer> provisioned() {
    Map<FunctionId, Integer> counts = new LinkedHashMap<>();
    pools.forEach((function, pool) -> counts.put(function, pool.provisioned()));
    return counts;
  }

  /** The ports of the S-CSCFs that take new requests. Only for the signalling site. */
  public List<Integer> scscfPorts() {
    return pool(FunctionId.S_CSCF).available().stream().map(this::sipPort).toList();
  }

  private int sipPort(Instance cscf) {
    return deployment.ports().sip() + cscf.spec().slot();
  }

  public List<InstanceInfo> describe() {
    return instances.values().stream()
        .map(
            instance ->
                instance.info(
                    instance.spec().function().carriesMedia()
                        ? Optional.empty()
                        : Optional.of(
                            new Endpoint(self.requireAddress(), sipPort(instance)).toString())))
        .toList();
  }

  public long mediaInstancesStarted() {
    return mediaStarted;
  }
}
