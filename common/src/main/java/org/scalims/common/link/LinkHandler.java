package org.scalims.common.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.LengthFieldPrepender;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import org.scalims.common.Text;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One connection's frames. An empty frame is a heartbeat; silence closes the link. */
final class LinkHandler<I, O> extends SimpleChannelInboundHandler<ByteBuf> {
  private static final Logger LOG = LoggerFactory.getLogger(LinkHandler.class);
  private static final int MAX_FRAME_BYTES = 16 << 20;
  private static final int HEARTBEAT_SECONDS = 2;
  private static final int SILENCE_SECONDS = 10;

  private final Wire<I, O> wire;
  private final LinkListener<I, O> listener;
  private final Link<O> link;

  private LinkHandler(Channel channel, Wire<I, O> wire, LinkListener<I, O> listener) {
    this.wire = wire;
    this.listener = listener;
    this.link = new Link<>(channel, wire);
  }

  static <I, O> ChannelHandler initializer(Wire<I, O> wire, LinkListener<I, O> listener) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel.config().setOption(ChannelOption.TCP_NODELAY, true);
        channel
            .config()
            .setWriteBufferWaterMark(
                new WriteBufferWaterMark(MAX_FRAME_BYTES, 2 * MAX_FRAME_BYTES));
        channel
            .pipeline()
            .addLast(
                new IdleStateHandler(SILENCE_SECONDS, HEARTBEAT_SECONDS, 0),
                new LengthFieldBasedFrameDecoder(MAX_FRAME_BYTES, 0, 4, 0, 4),
                new LengthFieldPrepender(4),
                new LinkHandler<>(channel, wire, listener));
      }
    };
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    listener.opened(link);
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    listener.closed(link);
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, ByteBuf frame) throws IOException {
    if (frame.isReadable()) {
      listener.received(link, wire.read(ByteBufUtil.getBytes(frame)));
    }
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent idle) {
      if (idle.state() == IdleState.WRITER_IDLE) {
        context
            .writeAndFlush(Unpooled.EMPTY_BUFFER)
            .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
      } else {
        LOG.warn(
            "closing the link to {}: silent for {} s",
            context.channel().remoteAddress(),
            SILENCE_SECONDS);
        link.close();
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.warn(
        "closing the link to {}: {}",
        context.channel().remoteAddress(),
        Text.quote(cause.toString()));
    link.close();
  }
}
