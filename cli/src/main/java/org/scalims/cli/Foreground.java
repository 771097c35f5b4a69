package org.scalims.cli;

import java.util.concurrent.CountDownLatch;

/** Keeps a controller's process alive. */
final class Foreground {
  private Foreground() {}

  /** Waits for the signal that ends the process, and runs {@code close} on the way out. */
  static void untilSignalled(Runnable close) throws InterruptedException {
    Runtime.getRuntime().addShutdownHook(new Thread(close, "close"));
    new CountDownLatch(1).await();
  }
}
