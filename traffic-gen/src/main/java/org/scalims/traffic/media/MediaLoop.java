package org.scalims.traffic.media;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.nio.channels.DatagramChannel;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one thread that sends and receives every call's media, paced by one shared tick. */
@SuppressWarnings("FutureReturnValueIgnored") // The tick and the channels end with the thread.
public final class MediaLoop implements AutoCloseable {
  static final Logger LOG = LoggerFactory.getLogger(MediaLoop.class);

  private static final long TICK_MILLIS = 5;
  private static final long CLOSE_MILLIS = 1000;

  /** The two ends of one call's media. */
  public record Ports(RtpPort caller, RtpPort callee) {}

  private final EventLoopGroup thread =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("media", true), NioIoHandler.newFactory());
  private final Map<RtpPort, RtpPort.Speech> speaking = new HashMap<>();
  private final Timings delay = new Timings();
  private final Timings jitter = new Timings();
  private final Executor owner;

  /** Callbacks run on {@code owner}. */
  public MediaLoop(Executor owner) {
    this.owner = owner;
    thread.scheduleAtFixedRate(this::tick, TICK_MILLIS, TICK_MILLIS, MILLISECONDS);
  }

  /** Takes over two bound sockets, each of which will expect what the other sends. */
  public Ports connect(DatagramChannel caller, DatagramChannel callee) {
    Sender forward = new Sender(ThreadLocalRandom.current());
    Sender backward = new Sender(ThreadLocalRandom.current());
    return new Ports(
        new RtpPort(this, caller, forward, new Receiver(backward, delay, jitter)),
        new RtpPort(this, callee, backward, new Receiver(forward, delay, jitter)));
  }

  /** The one-way delay of every packet received. */
  public Timings delay() {
    return delay;
  }

  /** Each flow's jitter estimate, sampled at every packet received. */
  public Timings jitter() {
    return jitter;
  }

  void register(Channel channel) {
    thread.register(channel);
  }

  void execute(Runnable task) {
    thread.execute(task);
  }

  void tell(Runnable callback) {
    owner.execute(callback);
  }

  void pace(RtpPort.Speech speech) {
    if (!speech.sendIfDue()) {
      speaking.put(speech.port(), speech);
    }
  }

  void silence(RtpPort port) {
    speaking.remove(port);
  }

  private void tick() {
    speaking.values().removeIf(RtpPort.Speech::sendIfDue);
  }

  @Override
  public void close() {
    thread.shutdownGracefully(0, CLOSE_MILLIS, MILLISECONDS).awaitUninterruptibly(CLOSE_MILLIS);
  }
}
