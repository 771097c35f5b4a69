package org.scalims.local.tag;

import java.util.Objects;
import org.scalims.common.model.Pair;

/** Names a path. The entry site issues the id, and reuses it only when no flow holds it. */
public record Tag(Pair pair, int pathId) {
  public static final int PATH_IDS = 256;

  public Tag {
    Objects.checkIndex(pathId, PATH_IDS);
  }

  /** The VxLAN network identifier: entry, exit and path id, a byte each. */
  public int vni() {
    return (pair.entry().number() << 16) | (pair.exit().number() << 8) | pathId;
  }
}
