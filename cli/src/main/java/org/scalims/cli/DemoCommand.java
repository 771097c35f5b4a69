package org.scalims.cli;

import com.fasterxml.jackson.databind.node.TextNode;
import java.time.Duration;
import org.scalims.common.Failure;
import org.scalims.common.Text;
import org.scalims.common.host.Installation;
import org.scalims.common.yaml.YamlFile;
import org.scalims.lab.Demo;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

@Command(
    name = "demo",
    description = "Start four sites, place calls, print a summary and clean up.",
    footer = "  sudo scalims demo --duration 3min --report report.json")
final class DemoCommand implements Runnable {
  @Option(
      names = "--duration",
      paramLabel = "TIME",
      converter = DurationWithUnit.class,
      description = "How long calls are made (default: 90s).")
  Duration duration = Duration.ofSeconds(90);

  @Mixin Reporting reporting = new Reporting();

  @Override
  public void run() {
    Demo demo = new Demo(Installation.current());
    demo.run(reporting.of(demo.scenario(duration)));
    if (reporting.failedCalls() > 0) {
      throw new Failure(reporting.failedCalls() + " of the demo's calls failed");
    }
  }

  /** Reads a duration as the YAML files spell it. */
  static final class DurationWithUnit implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      try {
        return YamlFile.parse("", new TextNode(text).toString())
            .duration(Duration.ofSeconds(1), Duration.ofDays(1));
      } catch (Failure e) {
        throw new TypeConversionException(
            "expected 1s to 24h with its unit, such as 90s or 5min, found " + Text.quote(text));
      }
    }
  }
}
