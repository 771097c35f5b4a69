package org.scalims.local.peering;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.scalims.common.model.SiteId;
import org.scalims.common.protocol.SiteMessage;

/**
 * The one-way delay to each peer: half the shortest recent round trip. The shortest, because a busy
 * controller can only make an answer later, never sooner.
 */
public final class DelayMeter {
  private static final Duration WINDOW = Duration.ofSeconds(4);

  private record RoundTrip(SiteId peer, Instant ended, Duration length) {}

  private final Deque<RoundTrip> recent = new ArrayDeque<>();

  public void answered(Instant now, SiteId peer, PeerMessage.Pong pong) {
    if (!pong.sent().isAfter(now)) {
      recent.add(new RoundTrip(peer, now, Duration.between(pong.sent(), now)));
    }
  }

  /** A peer that has not answered lately is left out. */
  public List<SiteMessage.PeerDelay> delays(Instant now) {
    recent.removeIf(trip -> trip.ended().plus(WINDOW).isBefore(now));
    Map<SiteId, Duration> shortest = new TreeMap<>();
    recent.forEach(
        trip -> shortest.merge(trip.peer(), trip.length(), (a, b) -> a.compareTo(b) < 0 ? a : b));
    return shortest.entrySet().stream()
        .map(peer -> new SiteMessage.PeerDelay(peer.getKey(), peer.getValue().dividedBy(2)))
        .toList();
  }
}
