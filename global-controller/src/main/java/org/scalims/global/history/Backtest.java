package org.scalims.global.history;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.scalims.common.csv.TimeSeries;
import org.scalims.plugin.Forecaster;

/** One-step forecasts over a series, each from earlier rows alone. */
public final class Backtest {
  private Backtest() {}

  /**
   * A forecast for each row, in the file's order; none until a value has been seen. A blank value
   * is a gap.
   */
  public static List<OptionalDouble> run(TimeSeries series, Forecaster forecaster) {
    List<TimeSeries.Point> points = series.points();
    OptionalDouble[] forecasts = new OptionalDouble[points.size()];
    boolean seen = false;
    for (int row :
        IntStream.range(0, points.size())
            .boxed()
            .sorted(Comparator.comparing(i -> points.get(i).time()))
            .toList()) {
      TimeSeries.Point point = points.get(row);
      forecasts[row] =
          seen ? OptionalDouble.of(forecaster.forecast(point.time())) : OptionalDouble.empty();
      point.value().ifPresent(load -> forecaster.observe(point.time(), load));
      seen |= point.value().isPresent();
    }
    return List.of(forecasts);
  }
}
