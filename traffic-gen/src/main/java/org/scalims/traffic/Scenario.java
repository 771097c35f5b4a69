package org.scalims.traffic;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.scalims.common.Failure;
import org.scalims.common.yaml.Value;
import org.scalims.common.yaml.YamlFile;
import org.scalims.traffic.media.Codec;
import org.scalims.traffic.schedule.Schedule;
import org.scalims.traffic.schedule.SiteLoad;

/** Who calls, when and for how long. docs/calls.md describes the file. */
public final class Scenario {
  static final Duration MAX_DURATION = Duration.ofDays(7);
  static final int MAX_USERS = 10_000_000;

  private static final Duration MIN_LASTING = Duration.ofSeconds(1);

  /** The codecs that each side supports, best first. */
  record Codecs(List<Codec> callers, List<Codec> callees) {}

  private final Schedule schedule;
  private final Duration callLength;
  private final Codecs codecs;

  Scenario(Schedule schedule, Duration callLength, Codecs codecs) {
    this.schedule = schedule;
    this.callLength = callLength;
    this.codecs = codecs;
  }

  /** Throws a {@link Failure} that names the line and field of whatever is wrong. */
  public static Scenario read(Path file) {
    return ScenarioReader.read(YamlFile.read(file));
  }

  /** From the first arrival to the last hang-up: the schedule, and one call more. */
  public Duration duration() {
    return schedule.length().plus(callLength);
  }

  /**
   * The same rates, over a schedule stretched or shrunk so that {@link #duration} is {@code time}.
   * Calls are shortened once they would take over half of it, and a larger share than they do now.
   */
  public Scenario lasting(Duration time) {
    if (time.compareTo(MIN_LASTING) < 0 || time.compareTo(MAX_DURATION) > 0) {
      throw new Failure(
          "a scenario lasts from "
              + Value.spell(MIN_LASTING)
              + " to "
              + MAX_DURATION.toDays()
              + " days");
    }
    double share = Math.max(0.5, (double) callLength.toNanos() / duration().toNanos());
    Duration call =
        Duration.ofNanos(Math.min(callLength.toNanos(), Math.round(time.toNanos() * share)));
    return with(schedule.lasting(time.minus(call)), call);
  }

  /** The same times, with every rate multiplied by {@code factor}. */
  public Scenario scaled(double factor) {
    if (!Double.isFinite(factor) || factor <= 0) {
      throw new Failure("the scale must be a number above 0, not " + factor);
    }
    return with(schedule.scaled(factor), callLength);
  }

  public List<String> sites() {
    return schedule.loads().stream().map(SiteLoad::site).toList();
  }

  private Scenario with(Schedule changed, Duration call) {
    if (changed.expectedUsers() > MAX_USERS) {
      throw new Failure("the scenario would have more than the limit of " + MAX_USERS + " users");
    }
    return new Scenario(changed, call, codecs);
  }

  public Schedule schedule() {
    return schedule;
  }

  public Duration callLength() {
    return callLength;
  }

  Codecs codecs() {
    return codecs;
  }
}
