package org.scalims.cli.e2e;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the machine itself shows of a lab, whatever the lab's own records say. */
final class Host {
  static final Path RUN_DIRECTORY = Path.of("/run/scalims/lab");

  private Host() {}

  static void assertNothingLeft() {
    assertThat(labProcesses().stream().map(process -> process + " " + proc(process, "cmdline")))
        .as("processes")
        .isEmpty();
    assertThat(namespaces()).as("namespaces").isEmpty();
    assertThat(RUN_DIRECTORY).doesNotExist();
  }

  static List<String> namespaces() {
    return Stream.of(Objects.requireNonNullElse(new File("/run/netns").list(), new String[0]))
        .filter(name -> name.startsWith("scalims"))
        .toList();
  }

  /** Known by their environment or, since Redis overwrites that, by their working directory. */
  static List<Long> labProcesses() {
    return ProcessHandle.allProcesses()
        .map(ProcessHandle::pid)
        .filter(pid -> proc(pid, "environ").contains(Scalims.MARK) || worksInTheLab(pid))
        .toList();
  }

  private static boolean worksInTheLab(long pid) {
    try {
      String directory = Files.readSymbolicLink(Path.of("/proc/" + pid + "/cwd")).toString();
      return directory.startsWith(RUN_DIRECTORY.toString());
    } catch (IOException gone) {
      return false;
    }
  }

  static double residentMb(long pid) {
    Matcher kb = Pattern.compile("VmRSS:\\s*(\\d+) kB").matcher(proc(pid, "status"));
    return kb.find() ? Long.parseLong(kb.group(1)) / 1024.0 : 0;
  }

  static double cpuSeconds(long pid) {
    return ProcessHandle.of(pid).orElseThrow().info().totalCpuDuration().orElseThrow().toMillis()
        / 1e3;
  }

  /** The host's own interfaces, routes and forwarding switch. */
  static String network() throws IOException {
    return Stream.of(new File("/sys/class/net").list()).sorted().toList()
        + Files.readString(Path.of("/proc/net/route"))
        + Files.readAllLines(Path.of("/proc/sys/net/ipv4/ip_forward"));
  }

  private static String proc(long pid, String file) {
    try {
      return Files.readString(Path.of("/proc/" + pid, file), ISO_8859_1);
    } catch (IOException gone) {
      return "";
    }
  }
}
