package org.scalims.common.host;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;

/**
 * A control group that bounds one instance's memory, on cgroup v1 or v2.
 *
 * @param directory in the hierarchy that has the memory controller
 */
public record Cgroup(Path directory) {
  private static final Path ROOT = Path.of("/sys/fs/cgroup");

  private static boolean unified() {
    return Files.exists(ROOT.resolve("cgroup.controllers"));
  }

  /** A group directly below the root, so that it is outside its starter's own. */
  static Cgroup named(String name) {
    return new Cgroup((unified() ? ROOT : ROOT.resolve("memory")).resolve(name));
  }

  void create(long memoryLimitBytes) throws IOException {
    if (!Files.isDirectory(directory)) {
      Files.createDirectory(directory);
    }
    if (unified() && !Files.exists(directory.resolve("memory.max"))) {
      Files.writeString(
          ROOT.resolve("cgroup.subtree_control"), "+memory", StandardOpenOption.WRITE);
    }
    Files.writeString(
        directory.resolve(unified() ? "memory.max" : "memory.limit_in_bytes"),
        Long.toString(memoryLimitBytes),
        StandardOpenOption.WRITE);
  }

  Path members() {
    return directory.resolve("cgroup.procs");
  }

  /** Removes the group. The kernel refuses for a moment after its last process has ended. */
  void remove() {
    Wait.until(
        Duration.ofSeconds(2), () -> directory.toFile().delete() || !Files.exists(directory));
  }
}
