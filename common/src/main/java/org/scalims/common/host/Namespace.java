package org.scalims.common.host;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A named network namespace. */
public record Namespace(String name) {
  public Path file() {
    return Path.of("/run/netns", name);
  }

  public boolean exists() {
    return Files.exists(file());
  }

  /**
   * The command, changed to run inside. Unlike {@code ip netns exec}, it still sees the host's
   * mounts.
   */
  public List<String> enter(List<String> command) {
    List<String> inside =
        new ArrayList<>(List.of("nsenter", "--net=" + file(), Programs.locate(command.get(0))));
    inside.addAll(command.subList(1, command.size()));
    return inside;
  }

  public String run(String... command) {
    return Programs.run(enter(List.of(command)));
  }

  /** Runs {@code ip} commands inside, one to a line, in a single process. */
  public void ip(String commands) {
    Programs.run(enter(List.of("ip", "-batch", "-")), commands);
  }
}
