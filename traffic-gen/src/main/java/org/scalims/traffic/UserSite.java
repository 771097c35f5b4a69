package org.scalims.traffic;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;
import java.util.List;
import org.scalims.common.Failure;
import org.scalims.common.host.Namespace;
import org.scalims.common.model.Endpoint;
import org.scalims.traffic.clock.Loop;
import org.scalims.traffic.sip.Phone;
import org.scalims.traffic.sip.UserAgent;

/** The users' side of one site: gives out phones and media sockets in its network namespace. */
final class UserSite implements AutoCloseable {
  private static final int MAX_TRIES_FOR_EVEN_PORT = 32;

  private final Target.Site site;
  private final NamespaceThread inside;
  private final UserAgent agent;
  private int phones;

  UserSite(Target.Site site, UserAgent.Settings settings, Loop loop) {
    this.site = site;
    inside = new NamespaceThread("site-" + site.name());
    try {
      site.namespace().ifPresent(this::enter);
      agent = inside.call(() -> new UserAgent(site.address(), settings, loop));
    } catch (IOException e) {
      inside.close();
      throw Failure.cannot("open a SIP socket on " + site.address() + " in " + site.name(), e);
    }
  }

  private void enter(Namespace namespace) {
    try {
      inside.enter(namespace);
    } catch (IOException e) {
      inside.close();
      throw Failure.cannot(
          "enter the network namespace "
              + namespace.name()
              + (namespace.exists() ? ", which takes root" : ""),
          e);
    }
  }

  /** A phone behind the next of {@code proxies} in turn, or the site's own if there are none. */
  Phone phone(String user, List<Endpoint> proxies) {
    return agent.phone(
        user, proxies.isEmpty() ? site.proxy() : proxies.get(phones++ % proxies.size()));
  }

  /**
   * A bound socket. Its port is even, as RFC 3550 asks, unless the system keeps giving odd ones.
   */
  DatagramChannel openMediaSocket() throws IOException {
    return inside.call(
        () -> {
          DatagramChannel socket = bind();
          for (int tries = 1;
              tries < MAX_TRIES_FOR_EVEN_PORT && socket.socket().getLocalPort() % 2 != 0;
              tries++) {
            socket.close();
            socket = bind();
          }
          return socket;
        });
  }

  private DatagramChannel bind() throws IOException {
    DatagramChannel socket = DatagramChannel.open(StandardProtocolFamily.INET);
    try {
      return socket.bind(site.address().withPort(0));
    } catch (IOException e) {
      socket.close();
      throw e;
    }
  }

  @Override
  public void close() {
    agent.close();
    inside.close();
  }
}
