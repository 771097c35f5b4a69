package org.scalims.global;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.scalims.common.api.TokenFile;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.host.Preflight;
import org.scalims.common.link.Links;
import org.scalims.common.link.Wire;
import org.scalims.common.model.Endpoint;
import org.scalims.common.protocol.GlobalMessage;
import org.scalims.common.protocol.SiteMessage;
import org.scalims.global.forecast.LoadForecaster;
import org.scalims.global.forecast.LoadHistory;
import org.scalims.global.history.HistoryFiles;
import org.scalims.global.plugin.Algorithms;
import org.scalims.global.rest.ApiServer;
import org.scalims.global.rest.Peaks;
import org.scalims.global.round.Coordinator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running global controller: one thread for the sites and the rounds, and a few for the API. */
public final class GlobalController implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(GlobalController.class);
  private static final int SHUTDOWN_SECONDS = 5;

  private final EventLoopGroup loop;
  private final ApiServer api;
  private final Algorithms algorithms;

  private GlobalController(EventLoopGroup loop, ApiServer api, Algorithms algorithms) {
    this.algorithms = algorithms;
    this.loop = loop;
    this.api = api;
  }

  /**
   * Returns once both ports listen.
   *
   * @throws org.scalims.common.Failure for a bad file or a busy port; nothing is left running
   */
  public static GlobalController start(Deployment deployment) {
    Optional<String> token = deployment.global().tokenFile().map(TokenFile::read);
    Endpoint forSites = deployment.globalEndpoint();
    Endpoint forApi = deployment.global().api();
    Preflight.requireFreeTcp(forSites, "the sites' links");
    Preflight.requireFreeTcp(forApi, "the API");

    InstantSource clock = steadyClock();
    List<LoadHistory> history = HistoryFiles.read(deployment, clock.instant());
    Peaks peaks = new Peaks(deployment, clock);
    Algorithms algorithms = Algorithms.open(deployment);
    EventLoopGroup loop =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("global"), NioIoHandler.newFactory());
    try {
      Wire<SiteMessage, GlobalMessage> wire = new Wire<>(SiteMessage.class, GlobalMessage.class);
      Coordinator coordinator =
          new Coordinator(
              deployment,
              LoadForecaster.of(deployment, algorithms.forecasters(), history, peaks::current),
              algorithms.planner(),
              clock.instant());
      RoundDriver driver = new RoundDriver(deployment, coordinator, loop.next(), clock);
      Links.listen(loop, forSites.socketAddress(), wire, driver.links());
      ApiServer api = new ApiServer(forApi, token, driver::overview, peaks, clock);
      LOG.info("listening for sites on {}; the API is at http://{}", forSites, forApi);
      return new GlobalController(loop, api, algorithms);
    } catch (RuntimeException e) {
      shutDown(loop);
      algorithms.close();
      throw e;
    }
  }

  /** The time of day at start, run on from there: setting the host's clock moves no deadline. */
  private static InstantSource steadyClock() {
    Instant origin = Instant.now();
    long originNanos = System.nanoTime();
    return () -> origin.plusNanos(System.nanoTime() - originNanos);
  }

  /** Frees both ports. The sites keep their last paths. */
  @Override
  public void close() {
    api.close();
    shutDown(loop);
    algorithms.close();
  }

  private static void shutDown(EventLoopGroup loop) {
    loop.shutdownGracefully(0, SHUTDOWN_SECONDS, TimeUnit.SECONDS).syncUninterruptibly();
  }
}
