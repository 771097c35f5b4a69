package org.scalims.local.calls;

import java.util.List;
import java.util.Optional;
import org.scalims.common.model.Endpoint;

/** One party's end of a stream. */
final class Leg {
  private final int port;
  private Optional<Location> location = Optional.empty();
  private List<String> codecs = List.of();
  private boolean codecsFromItsSite;

  Leg(int port) {
    this.port = port;
  }

  /** The port of this site that stands for the party: what is sent there reaches it. */
  int port() {
    return port;
  }

  Optional<Location> location() {
    return location;
  }

  Optional<Location.Remote> remote() {
    return location.filter(Location.Remote.class::isInstance).map(Location.Remote.class::cast);
  }

  Optional<Endpoint> phone() {
    return location
        .filter(Location.Phone.class::isInstance)
        .map(phone -> ((Location.Phone) phone).endpoint());
  }

  List<String> codecs() {
    return codecs;
  }

  /**
   * What an SDP says. Another site may have added codecs to it, so that site's own word on them
   * stands.
   */
  void describe(Location where, List<String> listed) {
    codecsFromItsSite &= location.equals(Optional.of(where));
    location = Optional.of(where);
    codecs = codecsFromItsSite ? codecs : listed;
  }

  /** What the party's own site says. It is ignored once the party is known to be elsewhere. */
  void confirm(Location.Remote where, List<String> accepted) {
    if (location.orElse(where).equals(where)) {
      location = Optional.of(where);
      if (!accepted.isEmpty()) {
        codecs = accepted;
        codecsFromItsSite = true;
      }
    }
  }

  void clear() {
    location = Optional.empty();
    codecs = List.of();
    codecsFromItsSite = false;
  }
}
