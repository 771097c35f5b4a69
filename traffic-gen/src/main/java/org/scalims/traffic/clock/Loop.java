package org.scalims.traffic.clock;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** One thread that runs tasks and alarms in turn. Once closed, it drops what it is given. */
public final class Loop implements Executor, AutoCloseable {
  /** A task that has yet to run. */
  public interface Alarm {
    Alarm NONE = () -> {};

    void cancel();
  }

  private final ScheduledThreadPoolExecutor thread;
  private final Consumer<Throwable> onCrash;

  /** {@code onCrash} gets whatever a task throws. */
  public Loop(String name, Consumer<Throwable> onCrash) {
    this.onCrash = onCrash;
    thread =
        new ScheduledThreadPoolExecutor(
            1,
            work -> {
              Thread daemon = new Thread(work, name);
              daemon.setDaemon(true);
              return daemon;
            },
            new ThreadPoolExecutor.DiscardPolicy());
    thread.setRemoveOnCancelPolicy(true);
  }

  @Override
  public void execute(Runnable task) {
    after(Duration.ZERO, task);
  }

  public Alarm after(Duration delay, Runnable task) {
    Future<?> pending = thread.schedule(() -> guard(task), delay.toNanos(), TimeUnit.NANOSECONDS);
    return () -> pending.cancel(false);
  }

  private void guard(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      onCrash.accept(e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
