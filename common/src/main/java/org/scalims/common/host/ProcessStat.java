package org.scalims.common.host;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/**
 * The fields of {@code /proc/PID/stat} that we use; see proc_pid_stat(5).
 *
 * @param startTicks with the pid, names one process for as long as the machine is up
 */
record ProcessStat(
    long pid, boolean zombie, long session, long cpuTicks, long startTicks, long residentPages) {
  static Optional<ProcessStat> of(long pid) {
    return read(Path.of("/proc", Long.toString(pid), "stat"));
  }

  /** Empty when the process has gone, or a copy of the line is not yet complete. */
  static Optional<ProcessStat> read(Path file) {
    try {
      String line = Files.readString(file, StandardCharsets.ISO_8859_1);
      if (!line.endsWith("\n")) {
        return Optional.empty();
      }
      // The program's name, in parentheses, may hold anything. field[0] is the manual's field 3.
      String[] field = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
      return Optional.of(
          new ProcessStat(
              Long.parseLong(line.substring(0, line.indexOf(' '))),
              field[0].equals("Z"),
              Long.parseLong(field[3]),
              Long.parseLong(field[11]) + Long.parseLong(field[12]),
              Long.parseLong(field[19]),
              Long.parseLong(field[21])));
    } catch (IOException | NumberFormatException | IndexOutOfBoundsException e) {
      return Optional.empty();
    }
  }
}
