package org.scalims.local;

import io.netty.channel.EventLoop;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.Site;
import org.scalims.common.link.Link;
import org.scalims.common.link.LinkListener;
import org.scalims.common.link.Links;
import org.scalims.common.link.Wire;
import org.scalims.common.model.SiteId;
import org.scalims.local.peering.PeerCommand;
import org.scalims.local.peering.PeerMessage;

/**
 * The links to other sites. Each site sends on the links that it dials, and listens on those it
 * accepts.
 */
final class PeerLinks {
  /** Hears from peers, on the event loop. */
  interface Listener {
    void opened(SiteId peer);

    void said(SiteId peer, PeerMessage message);
  }

  private final Wire<PeerMessage, PeerMessage> wire =
      new Wire<>(PeerMessage.class, PeerMessage.class);
  private final Map<SiteId, Link<PeerMessage>> outgoing = new HashMap<>();
  private final Map<Link<PeerMessage>, SiteId> incoming = new HashMap<>();
  private final Deployment deployment;
  private final Site self;
  private final Listener listener;

  PeerLinks(Deployment deployment, Site self, Listener listener) {
    this.deployment = deployment;
    this.self = self;
    this.listener = listener;
  }

  void open(EventLoop loop) {
    Links.listen(
        loop, self.requireAddress().withPort(deployment.ports().peers()), wire, new Accepted());
    for (Site peer : deployment.sites()) {
      if (!peer.equals(self)) {
        Links.dial(
            loop,
            peer.requireAddress().withPort(deployment.ports().peers()),
            wire,
            new Dialled(peer.id()));
      }
    }
  }

  void send(PeerCommand command) {
    Optional.ofNullable(outgoing.get(command.to())).ifPresent(link -> link.send(command.message()));
  }

  private final class Accepted implements LinkListener<PeerMessage, PeerMessage> {
    @Override
    public void received(Link<PeerMessage> link, PeerMessage message) {
      SiteId peer = incoming.get(link);
      if (peer != null) {
        listener.said(peer, message);
      } else if (message instanceof PeerMessage.Hello hello
          && !hello.site().equals(self.id())
          && deployment.findSite(hello.site()).isPresent()) {
        // What still comes on the peer's earlier link is out of date.
        List.copyOf(incoming.keySet()).stream()
            .filter(earlier -> hello.site().equals(incoming.get(earlier)))
            .forEach(Link::close);
        incoming.put(link, hello.site());
      } else {
        link.close();
      }
    }

    @Override
    public void closed(Link<PeerMessage> link) {
      incoming.remove(link);
    }
  }

  private final class Dialled implements LinkListener<PeerMessage, PeerMessage> {
    private final SiteId peer;

    Dialled(SiteId peer) {
      this.peer = peer;
    }

    @Override
    public void opened(Link<PeerMessage> link) {
      outgoing.put(peer, link);
      link.send(new PeerMessage.Hello(self.id()));
      listener.opened(peer);
    }

    @Override
    public void received(Link<PeerMessage> link, PeerMessage message) {
      link.close();
    }

    @Override
    public void closed(Link<PeerMessage> link) {
      outgoing.remove(peer, link);
    }
  }
}
