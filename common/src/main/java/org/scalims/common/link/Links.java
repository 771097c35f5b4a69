package org.scalims.common.link;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.net.InetSocketAddress;
import java.util.concurrent.TimeUnit;
import org.scalims.common.Failure;

/** Makes links. They last until their event loop shuts down. */
public final class Links {
  private static final int REDIAL_MILLIS = 300;
  private static final int CONNECT_TIMEOUT_MILLIS = 3000;

  private Links() {}

  /**
   * Accepts links. Not to be called from the event loop.
   *
   * @return the address that was bound
   */
  public static <I, O> InetSocketAddress listen(
      EventLoopGroup loop,
      InetSocketAddress address,
      Wire<I, O> wire,
      LinkListener<I, O> listener) {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .childHandler(LinkHandler.initializer(wire, listener))
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new Failure(
          "cannot listen on TCP "
              + address.getHostString()
              + ":"
              + address.getPort()
              + ": "
              + bound.cause().getMessage(),
          bound.cause());
    }
    return (InetSocketAddress) bound.channel().localAddress();
  }

  /** Keeps one link to an address open, dialling again whenever it fails or closes. */
  public static <I, O> void dial(
      EventLoopGroup loop,
      InetSocketAddress address,
      Wire<I, O> wire,
      LinkListener<I, O> listener) {
    new Bootstrap()
        .group(loop)
        .channel(NioSocketChannel.class)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
        .handler(LinkHandler.initializer(wire, listener))
        .connect(address)
        .channel()
        .closeFuture()
        .addListener(
            closed -> {
              if (!loop.isShuttingDown()) {
                var unused =
                    loop.schedule(
                        () -> dial(loop, address, wire, listener),
                        REDIAL_MILLIS,
                        TimeUnit.MILLISECONDS);
              }
            });
  }
}
