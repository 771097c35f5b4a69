package org.scalims.lab;

import org.scalims.common.Failure;

/** What to do if SIGINT, SIGTERM or SIGHUP ends the process before this is closed. */
final class SignalHook implements AutoCloseable {
  private final Thread thread;

  private SignalHook(Thread thread) {
    this.thread = thread;
  }

  /** The process ends when {@code action} returns. Its other threads run on until then. */
  static SignalHook install(Runnable action) {
    Thread thread = new Thread(action, "signal");
    try {
      Runtime.getRuntime().addShutdownHook(thread);
    } catch (IllegalStateException alreadySignalled) {
      throw new Failure("interrupted", alreadySignalled);
    }
    return new SignalHook(thread);
  }

  @Override
  public void close() {
    try {
      Runtime.getRuntime().removeShutdownHook(thread);
    } catch (IllegalStateException signalled) {
      // The action has been started, and there is nothing to withdraw.
    }
  }
}
