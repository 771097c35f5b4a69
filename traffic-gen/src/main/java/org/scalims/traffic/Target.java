package org.scalims.traffic;

import java.util.List;
import java.util.Optional;
import org.scalims.common.api.ApiClient;
import org.scalims.common.host.Namespace;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;

/**
 * The service to call, and where its users are.
 *
 * @param subscribers how many exist: {@code user1} and so on, all with {@code password}
 */
public record Target(
    String domain, int subscribers, String password, List<Target.Site> sites, ApiClient api) {
  public Target {
    sites = List.copyOf(sites);
  }

  /**
   * Where one site's users are.
   *
   * @param namespace where their sockets are opened; empty for the generator's own
   * @param address what those sockets are bound to
   * @param proxy the P-CSCF to use while the API lists no working one
   */
  public record Site(String name, Optional<Namespace> namespace, Ipv4 address, Endpoint proxy) {}

  /** Leaves the password out. */
  @Override
  public String toString() {
    return subscribers + " subscribers of " + domain + " in " + sites;
  }
}
