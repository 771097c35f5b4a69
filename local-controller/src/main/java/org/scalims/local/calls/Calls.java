package org.scalims.local.calls;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.Site;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.SiteId;
import org.scalims.local.peering.PeerMessage;
import org.scalims.local.sdp.Media;
import org.scalims.local.sdp.Refusal;
import org.scalims.local.sdp.Sdp;
import org.scalims.local.steering.Agenda;
import org.scalims.local.steering.Entries;

/**
 * Anchors calls. Each party of a stream gets a port of this site, which replaces its own address in
 * the SDP that goes on to the other party.
 */
public final class Calls {
  /** The text on which Kamailio tries its next relay. */
  public static final String FULL = "Parallel session limit reached";

  /** Longer than a proxy lets a phone ring (RFC 3261's timer C). */
  static final Duration UNANSWERED = Duration.ofMinutes(5);

  private final Site self;
  private final Locator locator;
  private final MediaPorts ports;
  private final Wiring wiring;
  private final Consumer<SiteId> transactionWith;
  private final int maxCalls;
  private final Map<String, Call> calls = new HashMap<>();
  private final Agenda<String> halfOpen = new Agenda<>(UNANSWERED);
  private final Agenda<MediaStream> draining = new Agenda<>(Entries.LINGER.multipliedBy(2));

  /**
   * {@code transactionWith} hears the callee's site for each INVITE and BYE of a call that began
   * here.
   */
  public Calls(Deployment deployment, Site self, Wiring wiring, Consumer<SiteId> transactionWith) {
    this.self = self;
    this.locator = new Locator(deployment, self);
    this.ports = new MediaPorts(deployment.ports());
    this.maxCalls = deployment.ports().lastMedia() - deployment.ports().firstMedia();
    this.wiring = wiring;
    this.transactionWith = transactionWith;
  }

  /** Returns the SDP to pass on, if the request has one. A refused request changes nothing. */
  public Optional<Sdp> handle(Instant now, CallRequest request) throws Refusal {
    if (request instanceof CallRequest.Offer offer) {
      return Optional.of(offer(now, offer));
    }
    if (request instanceof CallRequest.Answer answer) {
      return Optional.of(answer(now, answer));
    }
    end(now, request.callId());
    return Optional.empty();
  }

  private Sdp offer(Instant now, CallRequest.Offer offer) throws Refusal {
    Call call = calls.getOrDefault(offer.callId(), new Call(offer.fromTag()));
    List<Media> media = offer.sdp().media();
    List<Integer> newLines =
        IntStream.range(0, media.size())
            .filter(line -> !media.get(line).rejected() && call.stream(line).isEmpty())
            .boxed()
            .toList();
    if (!ports.hasRoomFor(newLines.size()) || calls.size() >= maxCalls) {
      throw new Refusal(FULL);
    }
    boolean byCaller = call.isCaller(offer.fromTag());
    Map<Integer, Location> locations = locate(call, byCaller, media);

    if (!calls.containsKey(offer.callId()) && !wiring.admits(locations.values())) {
      throw new Refusal(FULL);
    }
    if (calls.put(offer.callId(), call) == null) {
      halfOpen.add(now, offer.callId());
    }
    newLines.forEach(line -> call.add(line, ports.allocate(offer.callId())));
    return offer
        .sdp()
        .with(
            anchor(
                now,
                call,
                byCaller,
                media,
                locations,
                (stream, receiver) -> stream.alsoOffering(offer.transcode())));
  }

  private Sdp answer(Instant now, CallRequest.Answer answer) throws Refusal {
    Call call = calls.get(answer.callId());
    if (call == null) {
      throw new Refusal("Unknown call-id");
    }
    boolean byCaller = !call.isCaller(answer.fromTag());
    List<Media> media = answer.sdp().media();
    if (IntStream.range(0, media.size())
        .anyMatch(line -> !media.get(line).rejected() && call.stream(line).isEmpty())) {
      throw new Refusal("the answer has a stream that was not offered");
    }
    // Only the offerer's own site fits the answer to it: that site must first see what the answerer
    // accepts.
    List<Media> anchored =
        anchor(
            now,
            call,
            byCaller,
            media,
            locate(call, byCaller, media),
            (stream, receiver) ->
                receiver.phone().isPresent() ? stream.limitedTo(receiver.codecs()) : stream);
    if (halfOpen.contains(answer.callId())) {
      halfOpen.remove(answer.callId());
      countTransaction(call);
    }
    return answer.sdp().with(anchored);
  }

  /** Where the author of an SDP is, for each line that tells. */
  private Map<Integer, Location> locate(Call call, boolean byCaller, List<Media> media)
      throws Refusal {
    Map<Integer, Location> locations = new HashMap<>();
    for (int line = 0; line < media.size(); line++) {
      Optional<MediaStream> stream = call.stream(line);
      Optional<Location> location =
          media.get(line).rejected()
              ? Optional.empty()
              : locator.locate(media.get(line), stream.map(known -> known.leg(byCaller)));
      if (location.isPresent()) {
        if (location.get() instanceof Location.Remote
            && stream.flatMap(known -> known.leg(!byCaller).remote()).isPresent()) {
          throw new Refusal("neither phone of this call is in " + self.name());
        }
        locations.put(line, location.get());
      }
    }
    return locations;
  }

  private List<Media> anchor(
      Instant now,
      Call call,
      boolean byCaller,
      List<Media> media,
      Map<Integer, Location> locations,
      BiFunction<Media, Leg, Media> fitCodecs) {
    List<Media> anchored = new ArrayList<>(media);
    for (int line = 0; line < media.size(); line++) {
      MediaStream stream = call.stream(line).orElse(null);
      if (stream == null) {
        continue;
      }
      Media described = media.get(line);
      Leg author = stream.leg(byCaller);
      if (described.rejected()) {
        stream.legs().forEach(Leg::clear);
      } else {
        Optional.ofNullable(locations.get(line))
            .ifPresent(location -> author.describe(location, described.laws()));
        anchored.set(
            line,
            fitCodecs.apply(
                described.anchoredAt(new Endpoint(self.requireAddress(), author.port())),
                stream.opposite(author)));
      }
      wiring.announce(stream);
      wiring.connect(now, stream);
    }
    return anchored;
  }

  private void end(Instant now, String callId) {
    Call call = calls.remove(callId);
    if (call != null) {
      countTransaction(call);
      halfOpen.remove(callId);
      for (MediaStream stream : call.streams()) {
        wiring.hangUp(now, stream);
        draining.add(now, stream);
      }
    }
  }

  private void countTransaction(Call call) {
    call.calleeSite(self.id()).filter(site -> call.beganHere()).ifPresent(transactionWith);
  }

  public void legDescribed(Instant now, SiteId site, PeerMessage.LegDescribed message) {
    liveStream(message.yourPort())
        .filter(stream -> stream.callId().equals(message.callId()))
        .ifPresent(
            stream -> {
              stream
                  .opposite(stream.legAt(message.yourPort()))
                  .confirm(new Location.Remote(site, message.myPort()), message.codecs());
              wiring.connect(now, stream);
            });
  }

  /** The call itself stays, since the proxy may be trying the callee's other phones. */
  public void legEnded(Instant now, SiteId site, PeerMessage.LegEnded message) {
    liveStream(message.yourPort())
        .filter(stream -> stream.callId().equals(message.callId()))
        .ifPresent(
            stream -> {
              Leg far = stream.opposite(stream.legAt(message.yourPort()));
              if (far.remote().equals(Optional.of(new Location.Remote(site, message.myPort())))) {
                far.clear();
                wiring.connect(now, stream);
                halfOpen.add(now, stream.callId());
              }
            });
  }

  private Optional<MediaStream> liveStream(int port) {
    return ports.streamAt(port).filter(stream -> !draining.contains(stream));
  }

  /** Whether a packet sent to this port may yet get a rule. */
  public boolean expectsMediaAt(int port) {
    return liveStream(port).isPresent();
  }

  public int begunHere() {
    return (int) calls.values().stream().filter(Call::beganHere).count();
  }

  public void advance(Instant now) {
    halfOpen.takeDue(now).forEach(callId -> end(now, callId));
    for (MediaStream stream : draining.takeDue(now)) {
      wiring.disconnect(now, stream);
      ports.release(stream);
    }
  }
}
