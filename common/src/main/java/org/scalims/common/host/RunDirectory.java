package org.scalims.common.host;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.scalims.common.Failure;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The record of what a program has made on this machine. Each daemon, namespace and cgroup is noted
 * here before it exists, so that whoever comes next can find it again or remove it, even after a
 * crash, and touches nothing else.
 */
public record RunDirectory(Path path) {
  private static final Logger LOG = LoggerFactory.getLogger(RunDirectory.class);
  private static final int MAX_STOP_PASSES = 10;

  /** The daemon notes itself before it becomes the program, so none can run unrecorded. */
  private static final String RECORD_THEN_EXEC =
      """
      read -r stat </proc/$$/stat && printf '%s\\n' "$stat" >"$1" || exit
      [ -z "$2" ] || echo $$ >"$2" || exit
      shift 2
      exec "$@"
      """;

  public RunDirectory child(String name) {
    return new RunDirectory(path.resolve(name));
  }

  public Path file(String name) {
    return path.resolve(name);
  }

  /** Makes the directory, for its owner alone: it holds secrets and control sockets. */
  public RunDirectory create() {
    try {
      Files.createDirectories(path.toAbsolutePath().resolve("..").normalize());
      Files.createDirectories(
          path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      return this;
    } catch (IOException e) {
      throw Failure.cannot("create " + path, e);
    }
  }

  /** Replaces a file at one stroke. */
  public Path write(String name, String text) {
    try {
      return Files.move(
          Files.writeString(file(name + ".new"), text), file(name), StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw Failure.cannot("write " + file(name), e);
    }
  }

  public Optional<String> read(String name) {
    try {
      return Optional.of(Files.readString(file(name)));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw Failure.cannot("read " + file(name), e);
    }
  }

  /** Starts a daemon. Its output goes to {@code NAME.log}. */
  public Daemon start(String name, List<String> command) {
    return start(name, command, Optional.empty());
  }

  public Daemon start(String name, List<String> command, Optional<Cgroup> cgroup) {
    List<String> wrapped =
        new ArrayList<>(
            List.of(
                Programs.locate("setsid"),
                "/bin/sh",
                "-c",
                RECORD_THEN_EXEC,
                name,
                file(name + ".pid").toString(),
                cgroup.map(group -> group.members().toString()).orElse(""),
                Programs.locate(command.get(0))));
    wrapped.addAll(command.subList(1, command.size()));
    try {
      Files.deleteIfExists(file(name + ".pid"));
      write("boot-id", bootId());
      new ProcessBuilder(wrapped)
          .directory(path.toFile())
          .redirectInput(new File("/dev/null"))
          .redirectErrorStream(true)
          .redirectOutput(ProcessBuilder.Redirect.appendTo(file(name + ".log").toFile()))
          .start();
    } catch (IOException e) {
      throw Failure.cannot("start " + name, e);
    }
    Wait.until(Duration.ofSeconds(10), () -> daemon(name).isPresent());
    return daemon(name)
        .orElseThrow(() -> new Failure(name + " did not start; see " + file(name + ".log")));
  }

  /** The daemon last started under this name since the machine booted, alive or not. */
  public Optional<Daemon> daemon(String name) {
    return ProcessStat.read(file(name + ".pid"))
        .filter(stat -> read("boot-id").equals(Optional.of(bootId())))
        .map(stat -> new Daemon(stat, file(name + ".log")));
  }

  private static String bootId() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/random/boot_id"));
    } catch (IOException e) {
      throw Failure.cannot("read the machine's boot id", e);
    }
  }

  /**
   * Makes a namespace with loopback up and IPv6 off. One of that name that is not ours is refused.
   */
  public Namespace createNamespace(String name) {
    Namespace namespace = new Namespace(name);
    if (namespace.exists()) {
      throw new Failure(
          "the network namespace "
              + name
              + " already exists; if nothing uses it, run: ip netns delete "
              + name);
    }
    write(name + ".netns", "");
    Programs.run(List.of("ip", "netns", "add", name));
    namespace.run(
        "sysctl",
        "-qew",
        "net.ipv6.conf.all.disable_ipv6=1",
        "net.ipv6.conf.default.disable_ipv6=1");
    namespace.ip("link set lo up\n");
    return namespace;
  }

  /** Makes a cgroup; empty, with a warning, on a machine that does not let us. */
  public Optional<Cgroup> createCgroup(String name, long memoryLimitBytes) {
    write(name + ".cgroup", "");
    Cgroup cgroup = Cgroup.named(name);
    try {
      cgroup.create(memoryLimitBytes);
      return Optional.of(cgroup);
    } catch (IOException e) {
      LOG.warn(
          "{} runs without a memory limit: {}",
          name,
          Failure.cannot("set up " + cgroup.directory(), e).getMessage());
      return Optional.empty();
    }
  }

  /** Stops and removes everything recorded here and below, then the directory itself. */
  public void destroy() {
    // A daemon may start another as it is being stopped, so look again until a pass finds none.
    for (int pass = 0; pass < MAX_STOP_PASSES; pass++) {
      if (!Daemon.stopAll(
          records(".pid", (directory, name) -> directory.daemon(name)).stream()
              .flatMap(Optional::stream)
              .toList())) {
        break;
      }
    }
    records(".cgroup", (directory, name) -> Cgroup.named(name)).forEach(Cgroup::remove);
    for (Namespace namespace : records(".netns", (directory, name) -> new Namespace(name))) {
      if (namespace.exists()) {
        Programs.run(List.of("ip", "netns", "delete", namespace.name()));
      }
    }
    List<File> files = filesBelow(path.toFile());
    Collections.reverse(files);
    files.forEach(File::delete);
  }

  private <T> List<T> records(String suffix, BiFunction<RunDirectory, String, T> reader) {
    return filesBelow(path.toFile()).stream()
        .filter(file -> file.getName().endsWith(suffix))
        .map(
            file ->
                reader.apply(
                    new RunDirectory(file.toPath().resolveSibling(".").normalize()),
                    file.getName().substring(0, file.getName().length() - suffix.length())))
        .toList();
  }

  /** Parents first. Unlike {@link Files#walk}, it does not mind a file that vanishes meanwhile. */
  private static List<File> filesBelow(File top) {
    List<File> files = new ArrayList<>(List.of(top));
    File[] children = Files.isSymbolicLink(top.toPath()) ? null : top.listFiles();
    if (children != null) {
      Stream.of(children).forEach(child -> files.addAll(filesBelow(child)));
    }
    return files;
  }
}
