package org.scalims.traffic.schedule;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.StreamSupport;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class ScheduleTest {
  private static final List<SiteLoad> LOADS =
      List.of(
          new SiteLoad("east", Duration.ZERO, ofSeconds(10), List.of(2.0, 0.0, 5.0)),
          new SiteLoad("west", ofSeconds(15), ofSeconds(20), List.of(0.5)));

  private static List<Arrival> list(Schedule schedule) {
    return StreamSupport.stream(schedule.spliterator(), false).toList();
  }

  private static long count(List<Arrival> arrivals, String site, int fromSecond, int toSecond) {
    return arrivals.stream()
        .filter(arrival -> arrival.site().equals(site))
        .map(arrival -> arrival.time().toSeconds())
        .filter(second -> second >= fromSecond && second < toSecond)
        .count();
  }

  @Property(tries = 30, seed = "1")
  void evenArrivalsFillEachSlotOnceInTimeOrder(@ForAll int seed) {
    List<Arrival> arrivals = list(new Schedule(LOADS, Spacing.EVEN, seed));

    assertThat(arrivals).hasSize(80).extracting(Arrival::time).isSorted();
    for (int second = 0; second < 10; second++) {
      assertThat(count(arrivals, "east", second, second + 1)).isEqualTo(2);
      assertThat(count(arrivals, "east", second + 20, second + 21)).isEqualTo(5);
      assertThat(count(arrivals, "west", 15 + 2 * second, 17 + 2 * second)).isEqualTo(1);
    }
  }

  @Test
  void slotLongerThanAStepStillGetsItsUser() {
    var slow = new SiteLoad("east", Duration.ZERO, ofSeconds(1), List.of(0.25, 0.25, 0.25, 0.25));

    assertThat(list(new Schedule(List.of(slow), Spacing.EVEN, 1))).hasSize(1);
  }

  @Test
  void poissonCountsHaveTheRateAsMeanAndVariance() {
    var steady = new SiteLoad("east", Duration.ZERO, ofSeconds(2000), List.of(4.0));
    int[] perSecond = new int[2000];
    new Schedule(List.of(steady), Spacing.POISSON, 1)
        .forEach(arrival -> perSecond[(int) arrival.time().toSeconds()]++);

    assertThat(IntStream.of(perSecond).average().orElseThrow()).isBetween(3.8, 4.2);
    assertThat(IntStream.of(perSecond).map(n -> (n - 4) * (n - 4)).average().orElseThrow())
        .isBetween(3.5, 4.5);
  }

  @Test
  void seedDecidesTheArrivals() {
    Schedule schedule = new Schedule(LOADS, Spacing.EVEN, 7);

    assertThat(list(schedule))
        .isEqualTo(list(schedule))
        .isNotEqualTo(list(new Schedule(LOADS, Spacing.EVEN, 8)));
  }

  @Property(tries = 30, seed = "1")
  void peakAgreesWithCountingAtEveryArrival(
      @ForAll int seed, @ForAll @IntRange(min = 1, max = 40_000) int stayMillis) {
    Schedule schedule = new Schedule(LOADS, Spacing.POISSON, seed);
    List<Duration> times = list(schedule).stream().map(Arrival::time).toList();
    long most = 0;
    for (Duration now : times) {
      Duration since = now.minusMillis(stayMillis);
      most =
          Math.max(
              most,
              times.stream().filter(t -> t.compareTo(since) > 0 && t.compareTo(now) <= 0).count());
    }

    assertThat(schedule.peakUsers(Duration.ofMillis(stayMillis))).isEqualTo(most);
  }
}
