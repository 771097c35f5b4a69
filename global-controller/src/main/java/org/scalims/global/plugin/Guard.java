package org.scalims.global.plugin;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.scalims.common.Failure;
import org.scalims.common.Text;
import org.scalims.common.yaml.Value;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a plug-in at arm's length: it runs on a thread of its own, under a time limit, and whatever
 * goes wrong is counted and logged. One that keeps failing slowly is asked ever more seldom.
 */
final class Guard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Guard.class);

  /** For an interpreter to start and load its libraries. Only the first question waits for that. */
  static final Duration START_TIME = Duration.ofSeconds(10);

  private static final int MAX_SKIPPED = 64;
  private static final int LOGGED_REFUSALS = 5;

  private final String kind;
  private final Duration limit;
  private final Runnable abandon;
  private final Runnable end;
  private final ExecutorService worker;
  private long startNanos = System.nanoTime() + START_TIME.toNanos();
  private int skipNext = 1;
  private int skipping;
  private long refusals;

  /** {@code abandon} ends whatever a late answer is waiting for, and {@code end} the plug-in. */
  Guard(String kind, Duration limit, Runnable abandon, Runnable end) {
    this.end = end;
    this.kind = kind;
    this.limit = limit;
    this.abandon = abandon;
    worker = Executors.newSingleThreadExecutor(new DefaultThreadFactory(kind, true));
  }

  /** The plug-in's answer as {@code check} takes it; empty if it is late, fails or is refused. */
  <A, T> Optional<T> ask(Callable<A> question, Function<A, T> check) {
    if (skipping > 0) {
      skipping--;
      return refuse("it is passed over for a while");
    }
    Future<A> answer = worker.submit(question);
    try {
      A given =
          answer.get(
              Math.max(limit.toNanos(), startNanos - System.nanoTime()), TimeUnit.NANOSECONDS);
      skipNext = 1;
      return Optional.of(check.apply(given));
    } catch (Failure e) {
      return refuse(String.valueOf(e.getMessage()));
    } catch (ExecutionException e) {
      pause();
      return refuse(
          e.getCause() instanceof Failure failure
              ? String.valueOf(failure.getMessage())
              : Text.quote(String.valueOf(e.getCause())));
    } catch (TimeoutException e) {
      answer.cancel(true);
      abandon.run();
      pause();
      return refuse("no answer within " + Value.spell(limit));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return refuse("interrupted");
    } finally {
      startNanos = System.nanoTime();
    }
  }

  /** The first failure costs only its own answer. */
  private void pause() {
    skipping = skipNext - 1;
    skipNext = Math.min(MAX_SKIPPED, 2 * skipNext);
  }

  private <T> Optional<T> refuse(String cause) {
    refusals++;
    if (refusals <= LOGGED_REFUSALS || Long.bitCount(refusals) == 1) {
      LOG.warn("the built-in {} stands in for yours ({} so far): {}", kind, refusals, cause);
    }
    return Optional.empty();
  }

  long refusals() {
    return refusals;
  }

  @Override
  public void close() {
    worker.shutdownNow();
    end.run();
  }
}
