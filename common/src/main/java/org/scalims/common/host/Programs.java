package org.scalims.common.host;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.scalims.common.Failure;

/** Runs the system's programs. Arguments go to them as they are, through no shell. */
public final class Programs {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Executor OWN_THREAD =
      task -> {
        Thread thread = new Thread(task, "program-io");
        thread.setDaemon(true);
        thread.start();
      };

  private Programs() {}

  /** Finds a program on the PATH, or in the sbin directories that a user's PATH may lack. */
  public static Optional<Path> find(String name) {
    String path =
        Objects.requireNonNullElse(System.getenv("PATH"), "/usr/bin:/bin") + ":/usr/sbin:/sbin";
    return Stream.of(path.split(":", -1))
        .filter(directory -> !directory.isEmpty())
        .map(directory -> Path.of(directory).resolve(name))
        .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
        .findFirst();
  }

  /** The program's full name. */
  public static String locate(String name) {
    return find(name)
        .orElseThrow(() -> new Failure("the program " + name + " is not installed"))
        .toString();
  }

  /** Runs a command to its end and returns its output; a failure carries what the command said. */
  public static String run(List<String> command) {
    return run(command, "");
  }

  public static String run(List<String> command, String input) {
    List<String> located = new ArrayList<>(command);
    located.set(0, locate(command.get(0)));
    String shown = String.join(" ", command);
    try {
      Process process = new ProcessBuilder(located).redirectErrorStream(true).start();
      try {
        CompletableFuture<String> output =
            CompletableFuture.supplyAsync(() -> drain(process), OWN_THREAD);
        OWN_THREAD.execute(() -> feed(process, input));
        if (!process.waitFor(TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
          throw new Failure(shown + " did not finish in " + TIMEOUT.toSeconds() + " s");
        }
        if (process.exitValue() != 0) {
          throw new ProgramFailed(shown, output.join()).asFailure();
        }
        return output.join();
      } finally {
        process.destroyForcibly();
      }
    } catch (IOException e) {
      throw Failure.cannot("run " + shown, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted while running " + shown, e);
    }
  }

  /** What a command said as it failed, if that is what this failure is. */
  public static Optional<String> outputOf(Failure failure) {
    return failure.getCause() instanceof ProgramFailed failed
        ? Optional.of(failed.output)
        : Optional.empty();
  }

  private static String drain(Process process) {
    try (InputStream output = process.getInputStream()) {
      return new String(output.readAllBytes(), StandardCharsets.UTF_8);
    } catch (IOException e) {
      return e.toString();
    }
  }

  private static void feed(Process process, String input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(StandardCharsets.UTF_8));
    } catch (IOException e) {
      // The program ended without reading all of it; its exit status tells the rest.
    }
  }

  private static final class ProgramFailed extends Exception {
    private final String output;

    ProgramFailed(String command, String output) {
      super(command);
      this.output = output.strip().replaceAll("\\s*\\n\\s*", "; ");
    }

    Failure asFailure() {
      return new Failure(getMessage() + " failed: " + output, this);
    }
  }
}
