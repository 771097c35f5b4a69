package org.scalims.common.deployment;

import java.util.Optional;
import org.scalims.common.Failure;
import org.scalims.common.model.Ipv4;
import org.scalims.common.model.SiteId;

/**
 * One host with one switch and one local controller.
 *
 * @param address where phones and other sites reach it; the lab gives out its own
 * @param maxInstances the most media instances it runs, warm ones included: the size of its pool of
 *     switch ports
 */
public record Site(
    String name, SiteId id, Optional<Ipv4> address, int maxInstances, Prices prices) {
  public Ipv4 requireAddress() {
    return address.orElseThrow(
        () ->
            new Failure(
                "the deployment gives the site "
                    + name
                    + " no address; only the lab runs without one"));
  }
}
