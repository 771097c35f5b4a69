package org.scalims.traffic.media;

import io.netty.buffer.ByteBuf;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import javax.sound.sampled.AudioFormat;
import javax.sound.sampled.AudioInputStream;
import javax.sound.sampled.AudioSystem;

/** What users say: 400 Hz at a quarter of full scale. */
final class Tone {
  static final int SAMPLES_PER_PACKET = 160;

  /** Eight whole periods fill a packet, so one payload repeats without a click. */
  private static final int HERTZ = 400;

  private static final int AMPLITUDE = 8192;
  private static final byte[] MU_LAW = encode(AudioFormat.Encoding.ULAW);
  private static final byte[] A_LAW = encode(AudioFormat.Encoding.ALAW);

  private Tone() {}

  static void write(Codec codec, ByteBuf packet) {
    packet.writeBytes(
        switch (codec) {
          case PCMU -> MU_LAW;
          case PCMA -> A_LAW;
        });
  }

  private static byte[] encode(AudioFormat.Encoding law) {
    ByteBuffer samples = ByteBuffer.allocate(SAMPLES_PER_PACKET * Short.BYTES);
    for (int i = 0; i < SAMPLES_PER_PACKET; i++) {
      double phase = 2 * Math.PI * HERTZ * i / Codec.SAMPLES_PER_SECOND;
      samples.putShort((short) Math.round(AMPLITUDE * Math.sin(phase)));
    }
    AudioFormat linear =
        new AudioFormat(
            Codec.SAMPLES_PER_SECOND, Short.SIZE, 1, /* signed= */ true, /* bigEndian= */ true);
    try (AudioInputStream encoded =
        AudioSystem.getAudioInputStream(
            law,
            new AudioInputStream(
                new ByteArrayInputStream(samples.array()), linear, SAMPLES_PER_PACKET))) {
      return encoded.readNBytes(SAMPLES_PER_PACKET);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
