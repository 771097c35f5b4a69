package org.scalims.global.plugin;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.scalims.common.Failure;
import org.scalims.common.Text;
import org.scalims.common.deployment.Algorithm;
import org.scalims.common.link.Json;

/**
 * An outside process that answers each line of JSON with one. It is started again after it has
 * ended.
 */
final class Conversation {
  private static final int MAX_LINE_BYTES = 32 << 20;

  private final ObjectMapper mapper =
      Json.newMapper()
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
  private final Algorithm.Program program;
  private @Nullable Process process;

  /** Until then, or until its first answer, the process may still be loading. */
  private volatile long loadedByNanos;

  /** Throws a {@link Failure} if the program cannot be started. */
  Conversation(Algorithm.Program program) {
    this.program = program;
    running();
  }

  private synchronized Process running() {
    if (process == null) {
      try {
        process =
            new ProcessBuilder(program.command())
                .directory(program.directory().toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        loadedByNanos = System.nanoTime() + Guard.START_TIME.toNanos();
      } catch (IOException e) {
        throw new Failure("cannot start the plug-in: " + e.getMessage(), e);
      }
    }
    return process;
  }

  <T> T ask(Object question, Class<T> type) {
    Process peer = running();
    try {
      OutputStream out = peer.getOutputStream();
      out.write(mapper.writeValueAsBytes(question));
      out.write('\n');
      out.flush();
      byte[] answer = line(peer.getInputStream());
      loadedByNanos = System.nanoTime();
      return mapper.readValue(answer, type);
    } catch (IOException e) {
      // After a stray line, every answer would belong to an earlier question.
      end(peer);
      throw new Failure(
          e instanceof JsonProcessingException json
              ? "its line is not an answer: " + Text.quote(json.getOriginalMessage())
              : "its program: " + e.getMessage(),
          e);
    }
  }

  private static byte[] line(InputStream in) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      if (next < 0) {
        throw new IOException("it ended without an answer");
      } else if (line.size() == MAX_LINE_BYTES) {
        throw new IOException("its line is over the limit of " + (MAX_LINE_BYTES >> 20) + " MB");
      }
      line.write(next);
    }
    return line.toByteArray();
  }

  /**
   * Ends a process that is late, unless it is still loading: its answer is then read and dropped.
   */
  void abandon() {
    if (System.nanoTime() - loadedByNanos >= 0) {
      end();
    }
  }

  /** Ends the process and its children. Any thread may call it. */
  synchronized void end() {
    if (process != null) {
      end(process);
    }
  }

  private synchronized void end(Process peer) {
    // Through handles, since Process would wait to close a stream that another thread is stuck in.
    List<ProcessHandle> children = peer.descendants().toList();
    peer.toHandle().destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
    if (peer.equals(process)) {
      process = null;
    }
  }
}
