package org.scalims.local.steering;

import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.Site;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.local.peering.PeerCommand;
import org.scalims.local.peering.PeerMessage;
import org.scalims.local.tag.Flow;
import org.scalims.local.tag.FlowId;
import org.scalims.local.tag.Label;

/**
 * The flows that enter at this site. It owns them: it picks their paths and tells the sites on
 * them.
 */
public final class Entries {
  /** A closed flow's rules outlast its last packets. */
  public static final Duration LINGER = Duration.ofSeconds(1);

  private final SiteId self;
  private final Passages passages;
  private final Consumer<PeerCommand> commands;
  private final Map<SiteId, PathIds> pathsByExit = new TreeMap<>();
  private final Map<FlowId, Flow> flows = new LinkedHashMap<>();
  private final Map<Integer, FlowId> openAtPort = new HashMap<>();
  private final Agenda<FlowId> lingering = new Agenda<>(LINGER);
  private int nextSerial;

  /**
   * Serials begin at {@code firstSerial}, which should differ from one start of the controller to
   * the next.
   */
  public Entries(
      Deployment deployment,
      SiteId self,
      int firstSerial,
      Passages passages,
      Consumer<PeerCommand> commands) {
    this.self = self;
    this.nextSerial = firstSerial;
    this.passages = passages;
    this.commands = commands;
    for (Site exit : deployment.sites()) {
      Pair pair = new Pair(self, exit.id());
      pathsByExit.put(
          exit.id(),
          new PathIds(
              deployment.pinnedPaths().stream()
                  .filter(path -> path.pair().equals(pair))
                  .findFirst()
                  .orElseGet(() -> ChainPath.atEntry(pair, deployment.chain().size()))));
    }
  }

  private PathIds paths(SiteId exit) {
    return Objects.requireNonNull(pathsByExit.get(exit));
  }

  /**
   * Sends what reaches a media port to the phone behind a port of the exit site. A flow that is
   * open stays on its path.
   */
  public void open(Instant now, int port, SiteId exit, int exitPort, List<String> codecs) {
    Optional<Flow> open =
        Optional.ofNullable(openAtPort.get(port))
            .map(flows::get)
            .filter(
                flow ->
                    flow.path().pair().exit().equals(exit) && flow.label().exitPort() == exitPort);
    if (open.isPresent() && open.get().codecs().equals(codecs)) {
      return;
    }
    Label label =
        open.map(Flow::label)
            .orElseGet(
                () -> {
                  close(now, port);
                  return new Label(paths(exit).acquire(), exitPort, new FlowId(self, nextSerial++));
                });
    Flow flow = new Flow(label, paths(exit).path(label.tag()), codecs);
    flows.put(flow.id(), flow);
    openAtPort.put(port, flow.id());
    tell(flow.path(), new PeerMessage.FlowOpened(flow));
    passages.place(now, flow, Optional.of(port));
  }

  /** Takes no more packets at a port. Those already on their way still arrive. */
  public void close(Instant now, int port) {
    Optional.ofNullable(openAtPort.remove(port))
        .map(flows::get)
        .ifPresent(
            flow -> {
              passages.place(now, flow, Optional.empty());
              lingering.add(now, flow.id());
            });
  }

  public void advance(Instant now) {
    for (FlowId id : lingering.takeDue(now)) {
      Flow flow = Objects.requireNonNull(flows.remove(id));
      passages.remove(id);
      paths(flow.path().pair().exit()).release(flow.label().tag());
      tell(flow.path(), new PeerMessage.FlowClosed(id));
    }
  }

  public List<ChainPath> currentPaths() {
    return pathsByExit.values().stream().map(paths -> paths.path(paths.current())).toList();
  }

  /**
   * Issues ids for the next interval's paths, and tells their sites well before any packet bears
   * one.
   */
  public void savePaths(List<ChainPath> next) {
    pathsByExit.values().forEach(PathIds::discardSaved);
    for (ChainPath path : next) {
      PathIds paths = paths(path.pair().exit());
      paths
          .save(path)
          .filter(tag -> !tag.equals(paths.current()))
          .ifPresent(tag -> tell(path, new PeerMessage.PathIssued(tag, path)));
    }
  }

  public void enterInterval() {
    pathsByExit.values().forEach(PathIds::enterInterval);
  }

  /** Brings a peer up to date, since it may have missed anything while the link was down. */
  public void linkOpened(SiteId peer) {
    for (PathIds paths : pathsByExit.values()) {
      paths.tagsInUse().stream()
          .filter(tag -> paths.path(tag).route().contains(peer))
          .forEach(
              tag ->
                  commands.accept(
                      new PeerCommand(peer, new PeerMessage.PathIssued(tag, paths.path(tag)))));
    }
    commands.accept(
        new PeerCommand(
            peer,
            new PeerMessage.FlowsListed(
                flows.values().stream()
                    .filter(flow -> flow.path().route().contains(peer))
                    .toList())));
  }

  public void queried(SiteId peer, FlowId id) {
    Flow flow = flows.get(id);
    commands.accept(
        new PeerCommand(
            peer,
            flow != null && flow.path().route().contains(peer)
                ? new PeerMessage.FlowOpened(flow)
                : new PeerMessage.FlowClosed(id)));
  }

  private void tell(ChainPath path, PeerMessage message) {
    path.route().stream().skip(1).forEach(site -> commands.accept(new PeerCommand(site, message)));
  }
}
