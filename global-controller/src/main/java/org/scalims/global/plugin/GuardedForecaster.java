package org.scalims.global.plugin;

import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.scalims.common.Failure;
import org.scalims.global.forecast.AdaptiveForecaster;
import org.scalims.plugin.Forecaster;

/**
 * One series of a plug-in. The built-in forecaster learns it too, so that it can stand in at any
 * time.
 */
final class GuardedForecaster implements Forecaster {
  /**
   * A plug-in that answers nothing must not fill the memory. This is two years of 5-minute steps.
   */
  private static final int MAX_UNTOLD = 210_000;

  private static final double MAX_FORECAST = 1e12;

  record Observation(Instant start, double mean) {}

  /** Tells a series what has happened since it was last asked, and asks it. */
  interface Source {
    @Nullable Double forecast(List<Observation> observed, Instant start);
  }

  private final Guard guard;
  private final Source source;
  private final Forecaster builtIn = new AdaptiveForecaster();

  /** The guard's thread takes from it. */
  private final Queue<Observation> untold = new LinkedBlockingQueue<>();

  GuardedForecaster(Guard guard, Source source) {
    this.guard = guard;
    this.source = source;
  }

  /** The forecaster is made on the guard's thread, since that too may fail or hang. */
  static Source of(Supplier<Forecaster> forecasters) {
    Supplier<Forecaster> forecaster = Algorithms.once(forecasters);
    return (observed, start) -> {
      observed.forEach(each -> forecaster.get().observe(each.start(), each.mean()));
      return forecaster.get().forecast(start);
    };
  }

  static Source of(Conversation program, int series) {
    record Question(int series, List<Observation> observed, Instant start) {}
    record Answer(@Nullable Double forecast) {}
    return (observed, start) ->
        Optional.ofNullable(program.ask(new Question(series, observed, start), Answer.class))
            .map(Answer::forecast)
            .orElse(null);
  }

  @Override
  public void observe(Instant start, double mean) {
    builtIn.observe(start, mean);
    untold.add(new Observation(start, mean));
    if (untold.size() > MAX_UNTOLD) {
      untold.poll();
    }
  }

  @Override
  public double forecast(Instant start) {
    return guard
        .ask(
            () ->
                Optional.ofNullable(
                    source.forecast(
                        Stream.generate(untold::poll).takeWhile(Objects::nonNull).toList(), start)),
            GuardedForecaster::checked)
        .orElseGet(() -> builtIn.forecast(start));
  }

  private static double checked(Optional<Double> forecast) {
    return forecast
        .filter(load -> load >= 0 && load <= MAX_FORECAST)
        .orElseThrow(
            () ->
                new Failure(
                    "\"forecast\" must be a number from 0 to 1e12, not "
                        + forecast.map(String::valueOf).orElse("missing")));
  }
}
