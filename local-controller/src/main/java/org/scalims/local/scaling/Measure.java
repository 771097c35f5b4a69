package org.scalims.local.scaling;

import org.scalims.local.pool.Room;

/** Ways to count a site's {@link Room}. */
enum Measure {
  /** What is paid for and to spare. */
  SPARE,
  /** What can be had without touching the reserve. */
  OBTAINABLE,
  ALL;

  int of(Room room, int stage) {
    return switch (this) {
      case SPARE -> room.working().get(stage) - room.reserve();
      case OBTAINABLE -> room.possible().get(stage) - room.reserve();

      case ALL -> room.possible().get(stage);
    };
  }
}
