package org.scalims.traffic.media;

/**
 * What became of the packets of some flows.
 *
 * @param received distinct packets of the flow, in the receiver's codec
 * @param reordered received after a later packet
 * @param wrongCodec packets of the flow in another payload type
 * @param stray datagrams that are not recent RTP of the flow
 */
public record PacketCounts(
    long sent, long received, long reordered, long duplicates, long wrongCodec, long stray) {
  public static final PacketCounts NONE = new PacketCounts(0, 0, 0, 0, 0, 0);

  public PacketCounts plus(PacketCounts other) {
    return new PacketCounts(
        sent + other.sent,
        received + other.received,
        reordered + other.reordered,
        duplicates + other.duplicates,
        wrongCodec + other.wrongCodec,
        stray + other.stray);
  }

  public double lossPercent() {
    return sent == 0 ? 0 : 100.0 * (sent - received) / sent;
  }
}
