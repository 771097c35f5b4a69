package org.scalims.local.steering;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.scalims.common.model.Ipv4;
import org.scalims.common.model.SiteId;
import org.scalims.local.pool.Instance;
import org.scalims.local.rules.Action;
import org.scalims.local.rules.Match;
import org.scalims.local.rules.Rule;
import org.scalims.local.rules.RuleBook;
import org.scalims.local.rules.SwitchPort;
import org.scalims.local.rules.Table;
import org.scalims.local.tag.Flow;

/** One flow's way through this site: its instances here, and the rules that join them. */
final class Passage {
  private final SiteId self;
  private final Map<Integer, Instance> instanceOfStage = new TreeMap<>();
  private Flow flow;
  private Optional<Entrance> entrance = Optional.empty();
  private List<Rule> rules = List.of();

  /** Where the flow's phone sends to, in its entry site. */
  record Entrance(Ipv4 address, int port) {}

  Passage(SiteId self, Flow flow) {
    this.self = self;
    this.flow = flow;
  }

  Flow flow() {
    return flow;
  }

  void update(Flow changed) {
    flow = changed;
  }

  void setEntrance(Optional<Entrance> changed) {
    entrance = changed;
  }

  Collection<Instance> instances() {
    return instanceOfStage.values();
  }

  List<Integer> stagesWithoutInstance() {
    List<SiteId> stages = flow.path().stages();
    return IntStream.range(0, stages.size())
        .filter(stage -> stages.get(stage).equals(self) && !instanceOfStage.containsKey(stage))
        .boxed()
        .toList();
  }

  void assign(int stage, Instance instance) {
    instanceOfStage.put(stage, instance);
  }

  /**
   * Replaces the flow's rules in the book; {@code delivery} is how it reaches its phone, if it ends
   * here.
   */
  void writeRules(Instant now, RuleBook book, Optional<Action.Deliver> delivery) {
    List<Rule> earlier = rules;
    // No packet may skip a stage: until each has an instance, the flow has no rules and its packets
    // are held.
    rules =
        stagesWithoutInstance().isEmpty() && instances().stream().allMatch(Instance::ready)
            ? lastHopFirst(delivery)
            : List.of();
    rules.forEach(rule -> book.put(now, rule));
    earlier.stream()
        .map(Rule::match)
        .filter(match -> rules.stream().noneMatch(rule -> rule.match().equals(match)))
        .forEach(book::remove);
  }

  void eraseRules(RuleBook book) {
    rules.forEach(rule -> book.remove(rule.match()));
  }

  /** Last hop first, so that a packet let in by one rule finds the next already there. */
  private List<Rule> lastHopFirst(Optional<Action.Deliver> delivery) {
    List<Rule> hops = new ArrayList<>();
    List<SiteId> route = flow.path().route();
    int here = route.indexOf(self);
    Optional<Action> onward =
        here + 1 < route.size()
            ? Optional.of(new Action.Tunnel(route.get(here + 1), flow.label().tag()))
            : delivery.map(Action.class::cast);

    List<Instance> instances = new ArrayList<>(instances());
    Collections.reverse(instances);
    for (Instance instance : instances) {
      SwitchPort port = SwitchPort.ofSlot(instance.spec().slot());
      onward.ifPresent(action -> hops.add(new Rule(new Match.Leaving(port, flow.id()), action)));
      onward = Optional.of(new Action.Output(port));
    }

    if (here > 0) {
      onward.ifPresent(action -> hops.add(new Rule(new Match.Arriving(flow.id()), action)));
    } else if (onward.isPresent() && entrance.isPresent()) {
      hops.add(
          new Rule(
              new Match.MediaPort(entrance.get().port()),
              new Action.Mark(flow.label(), entrance.get().address()),
              onward.get(),
              new Action.Continue(Table.COUNT)));
    }
    return hops;
  }
}
