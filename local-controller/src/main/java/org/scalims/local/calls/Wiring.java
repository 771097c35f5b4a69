package org.scalims.local.calls;

import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.scalims.common.model.SiteId;
import org.scalims.local.peering.PeerCommand;
import org.scalims.local.peering.PeerMessage;
import org.scalims.local.rules.Action;
import org.scalims.local.scaling.SiteScaler;
import org.scalims.local.steering.Entries;
import org.scalims.local.steering.Passages;

/** Makes a stream's flows follow what is known of its legs. Every step may be repeated. */
public final class Wiring {
  private final SiteId self;
  private final SiteScaler scaler;
  private final Entries entries;
  private final Passages passages;
  private final Consumer<PeerCommand> commands;

  /** Streams with a phone here whose other party is not found yet. Room is kept for them. */
  private final Set<MediaStream> pending = new HashSet<>();

  public Wiring(
      SiteId self,
      SiteScaler scaler,
      Entries entries,
      Passages passages,
      Consumer<PeerCommand> commands) {
    this.self = self;
    this.scaler = scaler;
    this.entries = entries;
    this.passages = passages;
    this.commands = commands;
  }

  /** Whether there is room for a new call whose offer comes from there. */
  boolean admits(Collection<Location> offerer) {
    return scaler.admits(
        offerer.stream()
            .filter(Location.Remote.class::isInstance)
            .map(remote -> ((Location.Remote) remote).site())
            .findFirst());
  }

  private void setPending(Instant now, MediaStream stream, boolean isPending) {
    if (isPending && pending.add(stream)) {
      scaler.offerPending(now);
    } else if (!isPending && pending.remove(stream)) {
      scaler.offerSettled(now);
    }
  }

  void connect(Instant now, MediaStream stream) {
    setPending(
        now,
        stream,
        stream.legs().stream()
            .anyMatch(leg -> leg.phone().isPresent() && stream.opposite(leg).location().isEmpty()));
    for (Leg to : stream.legs()) {
      passages.deliver(
          now,
          to.port(),
          to.phone().map(phone -> new Action.Deliver(phone, stream.opposite(to).port())));
    }
    for (Leg to : stream.legs()) {
      Leg from = stream.opposite(to);
      // When one party is remote the other is ours, even while it still rings.
      Optional<Location.Remote> remote = to.remote().filter(far -> from.remote().isEmpty());
      if (remote.isPresent()) {
        entries.open(now, to.port(), remote.get().site(), remote.get().port(), to.codecs());
      } else if (from.phone().isPresent() && to.phone().isPresent()) {
        entries.open(now, to.port(), self, to.port(), to.codecs());
      } else {
        entries.close(now, to.port());
      }
    }
  }

  /**
   * Tells the other site of our leg, so that it sets its direction going without waiting for the
   * answer.
   */
  void announce(MediaStream stream) {
    tellRemote(
        stream,
        (remote, ours) ->
            new PeerMessage.LegDescribed(
                stream.callId(), remote.port(), ours.port(), ours.codecs()));
  }

  /**
   * Takes no more packets from phones. Those on their way are delivered until {@link #disconnect}.
   */
  void hangUp(Instant now, MediaStream stream) {
    setPending(now, stream, false);
    stream.legs().forEach(leg -> entries.close(now, leg.port()));
    tellRemote(
        stream,
        (remote, ours) -> new PeerMessage.LegEnded(stream.callId(), remote.port(), ours.port()));
  }

  void disconnect(Instant now, MediaStream stream) {
    stream.legs().forEach(leg -> passages.deliver(now, leg.port(), Optional.empty()));
  }

  private void tellRemote(
      MediaStream stream, BiFunction<Location.Remote, Leg, PeerMessage> message) {
    for (Leg leg : stream.legs()) {
      leg.remote()
          .ifPresent(
              remote ->
                  commands.accept(
                      new PeerCommand(remote.site(), message.apply(remote, stream.opposite(leg)))));
    }
  }
}
