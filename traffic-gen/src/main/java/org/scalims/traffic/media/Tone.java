package org.scalims.traffic.media;

import io.netty.buffer.ByteBuf;
import java.util.function.IntUnaryOperator;

/**
 * What users say: 400 Hz at a quarter of full scale. It is encoded here because the A-law encoder
 * of JDK 17 gets negative samples wrong.
 */
final class Tone {
  static final int SAMPLES_PER_PACKET = 160;

  /** Eight whole periods fill a packet, so one payload repeats without a click. */
  private static final int HERTZ = 400;

  private static final int AMPLITUDE = 8192;
  private static final byte[] MU_LAW = encode(Tone::muLaw);
  private static final byte[] A_LAW = encode(Tone::aLaw);

  private Tone() {}

  static void write(Codec codec, ByteBuf packet) {
    packet.writeBytes(
        switch (codec) {
          case PCMU -> MU_LAW;
          case PCMA -> A_LAW;
        });
  }

  private static byte[] encode(IntUnaryOperator law) {
    byte[] payload = new byte[SAMPLES_PER_PACKET];
    for (int i = 0; i < payload.length; i++) {
      double phase = 2 * Math.PI * HERTZ * i / Codec.SAMPLES_PER_SECOND;
      payload[i] = (byte) law.applyAsInt((int) Math.round(AMPLITUDE * Math.sin(phase)));
    }
    return payload;
  }

  private static int muLaw(int sample) {
    return ~((sample < 0 ? 0x80 : 0) | compress(Math.abs(sample) + 0x84, 3));
  }

  private static int aLaw(int sample) {
    return ((sample < 0 ? 0 : 0x80) | compress(Math.abs(sample), 4)) ^ 0x55;
  }

  /** G.711: three bits for the place of the top bit above 7, then the four bits that follow it. */
  private static int compress(int magnitude, int minShift) {
    int segment = Math.max(0, 24 - Integer.numberOfLeadingZeros(magnitude));
    return (segment << 4) | ((magnitude >> Math.max(minShift, segment + 3)) & 0xf);
  }
}
