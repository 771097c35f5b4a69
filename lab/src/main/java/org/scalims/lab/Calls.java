package org.scalims.lab;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.scalims.common.host.Wait;
import org.scalims.traffic.CallGenerator;
import org.scalims.traffic.CallReport;
import org.scalims.traffic.Scenario;

/**
 * A scenario, ready to be played in a lab.
 *
 * @param audience gets the report, also that of a run which a signal cut short
 */
public record Calls(Scenario scenario, PrintWriter progress, Consumer<CallReport> audience) {
  private static final Duration TIME_TO_HANG_UP = Duration.ofSeconds(15);

  public void playIn(RunningLab lab) {
    Thread generator = Thread.currentThread();
    CountDownLatch reported = new CountDownLatch(1);
    Runnable hangUp =
        () -> {
          generator.interrupt();
          Wait.until(TIME_TO_HANG_UP, () -> reported.getCount() == 0);
        };
    try (SignalHook hook = SignalHook.install(hangUp)) {
      CallReport report = CallGenerator.run(scenario, lab.target(), progress);
      // The interrupt has done its job, and would now break the writing of the report.
      Thread.interrupted();
      audience.accept(report);
    } finally {
      reported.countDown();
    }
  }
}
