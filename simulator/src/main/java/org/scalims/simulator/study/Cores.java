package org.scalims.simulator.study;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Spreads runs over every core. Their lengths differ tenfold, so each core takes the next when it
 * is free.
 */
public final class Cores {
  private Cores() {}

  /** The results, in the order of {@code jobs}. {@code progress} hears of each, from any thread. */
  public static <J, R> List<R> map(List<J> jobs, Function<J, R> run, Consumer<String> progress) {
    ExecutorService cores =
        Executors.newFixedThreadPool(Runtime.getRuntime().availableProcessors());
    AtomicInteger done = new AtomicInteger();
    Function<J, R> runAndTell =
        job -> {
          R result = run.apply(job);
          progress.accept("%s of %s done: %s".formatted(done.incrementAndGet(), jobs.size(), job));
          return result;
        };
    try {
      List<CompletableFuture<R>> results =
          jobs.stream()
              .map(job -> CompletableFuture.supplyAsync(() -> runAndTell.apply(job), cores))
              .toList();
      return results.stream().map(CompletableFuture::join).toList();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    } finally {
      cores.shutdownNow();
    }
  }
}
