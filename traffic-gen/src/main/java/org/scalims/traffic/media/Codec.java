package org.scalims.traffic.media;

/** The two laws of G.711: one byte a sample at 8 kHz, with static payload types (RFC 3551). */
public enum Codec {
  PCMU(0),
  PCMA(8);

  static final int SAMPLES_PER_SECOND = 8000;

  private final int payloadType;

  Codec(int payloadType) {
    this.payloadType = payloadType;
  }

  int payloadType() {
    return payloadType;
  }
}
