package org.scalims.local.calls;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.Ports;
import org.scalims.common.deployment.Site;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;
import org.scalims.common.model.SiteId;
import org.scalims.local.sdp.Media;
import org.scalims.local.sdp.Refusal;

/**
 * Tells from the address in an SDP whether it comes from a phone, from another site, or from this
 * one.
 */
final class Locator {
  private final Ports ports;
  private final Site self;
  private final Map<Ipv4, SiteId> siteAtAddress = new HashMap<>();

  Locator(Deployment deployment, Site self) {
    this.ports = deployment.ports();
    this.self = self;
    deployment.sites().forEach(site -> siteAtAddress.put(site.requireAddress(), site.id()));
  }

  /**
   * Empty when the SDP tells nothing new: the stream is on hold, or this site has already anchored
   * it for {@code leg}.
   */
  Optional<Location> locate(Media media, Optional<Leg> leg) throws Refusal {
    Endpoint destination = media.destination();
    if (media.onHold()
        || leg.filter(
                known -> destination.equals(new Endpoint(self.requireAddress(), known.port())))
            .isPresent()) {
      return Optional.empty();
    }
    SiteId site = siteAtAddress.get(destination.address());
    boolean linkLocal = (destination.address().bits() >>> 16) == 0xa9fe;
    if (site == null
        && destination.address().unicast()
        && !destination.address().loopback()
        && !linkLocal) {
      return Optional.of(new Location.Phone(destination));
    }
    if (site != null
        && !site.equals(self.id())
        && destination.port() >= ports.firstMedia()
        && destination.port() <= ports.lastMedia()) {
      return Optional.of(new Location.Remote(site, destination.port()));
    }
    throw new Refusal("media cannot be sent to " + destination);
  }
}
