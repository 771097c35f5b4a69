package org.scalims.local;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.scalims.common.Failure;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.deployment.Ports;
import org.scalims.common.deployment.Site;
import org.scalims.common.host.Installation;
import org.scalims.common.host.Preflight;
import org.scalims.common.host.RunDirectory;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;
import org.scalims.local.cscf.Cscfs;
import org.scalims.local.cscf.SubscriberStore;
import org.scalims.local.driver.ProcessDriver;
import org.scalims.local.driver.Recipes;
import org.scalims.local.fabric.Fabric;
import org.scalims.local.fabric.Uplink;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs one site. Its switch, instances and store are recorded in the run directory and outlive it.
 */
public final class LocalController implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalController.class);
  private static final int NEXT_HOP_REFRESH_MINUTES = 5;

  /** Leaves room for the names of the sockets below it, which Linux limits to 107 bytes in all. */
  private static final int MAX_RUN_DIRECTORY_BYTES = 75;

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());

  /** For what would block the event loop. */
  private final ScheduledExecutorService chores = Executors.newSingleThreadScheduledExecutor();

  private final SiteRuntime runtime;

  private LocalController(
      Deployment deployment,
      Site site,
      Installation installation,
      RunDirectory directory,
      Fabric fabric) {
    EventLoop loop = loops.next();
    Cscfs cscfs = new Cscfs(deployment, site, installation, directory);
    Recipes recipes = new Recipes(deployment, site, installation, fabric.namespace(), cscfs);
    runtime =
        loop.submit(
                () ->
                    new SiteRuntime(
                        loop,
                        deployment,
                        site,
                        fabric.managementSocket(),
                        listener ->
                            new ProcessDriver(
                                loop, directory.child("instances"), recipes, listener),
                        scscfs -> chores.execute(logged(() -> cscfs.useScscfs(scscfs)))))
            .syncUninterruptibly()
            .getNow();
    var unused =
        chores.scheduleWithFixedDelay(
            logged(fabric::refreshNextHop),
            NEXT_HOP_REFRESH_MINUTES,
            NEXT_HOP_REFRESH_MINUTES,
            TimeUnit.MINUTES);
  }

  public static LocalController start(
      Deployment deployment, Site site, Installation installation, RunDirectory runDirectory) {
    RunDirectory directory = new RunDirectory(runDirectory.path().toAbsolutePath().normalize());
    Fabric fabric = new Fabric(deployment, site, directory.child("switch"));
    boolean hostsStore = site.id().equals(deployment.signalling().site());
    Map<String, String> subscribers =
        deployment
            .signalling()
            .subscribers()
            .filter(file -> hostsStore)
            .map(SubscriberStore::read)
            .orElse(Map.of());
    check(deployment, site, installation, directory);

    boolean first = !Files.exists(directory.child("switch").path());
    if (first) {
      Preflight.requireFreeUdp(
          new Endpoint(site.requireAddress(), deployment.ports().sip()), "SIP");
      Preflight.requireFreeUdp(new Endpoint(site.requireAddress(), Ports.VXLAN), "VxLAN");
      if (hostsStore) {
        Preflight.requireFreeTcp(
            new Endpoint(Ipv4.LOOPBACK, deployment.ports().store()), "the subscriber store");
      }
    }
    directory.create();
    if (!fabric.running()) {
      directory.child("instances").destroy();
      fabric.create();
    }
    fabric.attach();
    if (hostsStore) {
      SubscriberStore.start(deployment, subscribers, directory);
    }

    LocalController controller =
        new LocalController(deployment, site, installation, directory, fabric);
    try {
      controller.runtime.open();
    } catch (Failure e) {
      controller.close();
      throw e;
    }
    LOG.info("{} is up at {}", site.name(), site.requireAddress());
    return controller;
  }

  private static void check(
      Deployment deployment, Site site, Installation installation, RunDirectory directory) {
    deployment.sites().forEach(Site::requireAddress);
    Preflight.requireRoot("scalims local");
    Preflight.requirePrograms(Preflight.SITE_PROGRAMS);
    installation.checkGraphs(deployment.chain());
    if (directory.path().toString().getBytes(StandardCharsets.UTF_8).length
        > MAX_RUN_DIRECTORY_BYTES) {
      throw new Failure(
          "the run directory's name is longer than "
              + MAX_RUN_DIRECTORY_BYTES
              + " bytes: "
              + directory.path());
    }
    Uplink.interfaceOf(site.requireAddress());
    Uplink.requireNotEphemeral(deployment.ports());
    Preflight.requireFreeUdp(new Endpoint(Ipv4.LOOPBACK, deployment.ports().ng()), "ng");
    Preflight.requireFreeTcp(
        new Endpoint(site.requireAddress(), deployment.ports().peers()), "links from other sites");
  }

  private static Runnable logged(Runnable chore) {
    return () -> {
      try {
        chore.run();
      } catch (Failure e) {
        LOG.warn("{}", e.getMessage());
      }
    };
  }

  @Override
  public void close() {
    runtime.close();
    chores.shutdownNow();
    loops.shutdownGracefully(0, 2, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
