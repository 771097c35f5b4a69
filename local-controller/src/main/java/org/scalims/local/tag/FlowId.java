package org.scalims.local.tag;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import org.scalims.common.model.SiteId;

/** One direction of one media stream, numbered by its entry site. */
public record FlowId(SiteId entry, int serial) {
  static final long MAC_PREFIX = 0x06;

  public long mac() {
    return (MAC_PREFIX << 40) | ((long) entry.number() << 32) | Integer.toUnsignedLong(serial);
  }

  /** As the MAC address that instances and captures show. */
  @Override
  public String toString() {
    return HexFormat.ofDelimiter(":")
        .formatHex(ByteBuffer.allocate(8).putLong(mac()).array(), 2, 8);
  }
}
