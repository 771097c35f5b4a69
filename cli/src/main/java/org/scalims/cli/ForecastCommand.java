package org.scalims.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.Optional;
import java.util.OptionalDouble;
import org.scalims.common.csv.CsvFile;
import org.scalims.common.csv.CsvOutput;
import org.scalims.common.csv.TimeSeries;
import org.scalims.common.deployment.Algorithm;
import org.scalims.global.history.Backtest;
import org.scalims.global.plugin.Algorithms;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forecast",
    description = "Forecast each row of a CSV series from the rows before it.",
    footer = "  scalims forecast calls-per-5min.csv > forecasts.csv")
@SuppressWarnings("NullAway.Init") // picocli sets what is required.
final class ForecastCommand implements Runnable {
  enum Model {
    ADAPTIVE,
    AR1
  }

  @Parameters(paramLabel = "SERIES", description = "CSV with a time column and a value column.")
  Path file;

  @Option(names = "--model", paramLabel = "adaptive|ar1", description = "Default: adaptive.")
  Model model = Model.ADAPTIVE;

  @Mixin TimeOptions time = new TimeOptions();

  @Option(
      names = "--value-column",
      paramLabel = "NAME",
      description = "By name or number (default: found by its name or its cells).")
  Optional<String> valueColumn = Optional.empty();

  @Override
  public void run() {
    TimeSeries series = TimeSeries.of(CsvFile.read(file), time.column, valueColumn, time.zone);
    Iterator<OptionalDouble> forecasts =
        Backtest.run(
                series,
                Algorithms.builtInForecaster(
                    model == Model.AR1 ? Algorithm.AR1 : Algorithm.ADAPTIVE))
            .iterator();
    PrintWriter out = new PrintWriter(System.out, false, UTF_8);
    CsvOutput csv = new CsvOutput(out);
    csv.row("timestamp", "value", "forecast");
    for (TimeSeries.Point point : series.points()) {
      csv.row(
          point.time().toString(),
          CsvOutput.exact(point.value()),
          CsvOutput.rounded(forecasts.next()));
    }
    out.flush();
  }
}
