package org.scalims.cli.e2e;

/** The decoders of ITU-T G.711, to 16-bit samples. */
final class G711 {
  private G711() {}

  static int muLaw(byte code) {
    int bits = ~code & 0xff;
    int magnitude = ((((bits & 0x0f) << 3) + 0x84) << ((bits >> 4) & 7)) - 0x84;
    return (bits & 0x80) == 0 ? magnitude : -magnitude;
  }

  static int aLaw(byte code) {
    int bits = (code ^ 0x55) & 0xff;
    int segment = (bits >> 4) & 7;
    int step = ((bits & 0x0f) << 4) + 8;
    int magnitude = segment == 0 ? step : (step + 0x100) << (segment - 1);
    return (bits & 0x80) == 0 ? -magnitude : magnitude;
  }

  /** At least the distance between two neighbouring codes of either law, near a sample. */
  static int resolution(int sample) {
    return 16 + Math.abs(sample) / 16;
  }
}
