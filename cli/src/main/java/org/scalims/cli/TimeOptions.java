package org.scalims.cli;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import org.scalims.common.Text;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** Where a CSV file has its times, and what they mean. */
final class TimeOptions {
  @Option(
      names = "--time-column",
      paramLabel = "NAME",
      description = "By name or number (default: found by its name or its cells).")
  Optional<String> column = Optional.empty();

  @Option(
      names = "--time-zone",
      paramLabel = "ZONE",
      converter = Zone.class,
      description = "Of times that have no offset, such as Europe/London (default: UTC).")
  ZoneId zone = ZoneOffset.UTC;

  static final class Zone implements CommandLine.ITypeConverter<ZoneId> {
    @Override
    public ZoneId convert(String text) {
      try {
        return ZoneId.of(text);
      } catch (DateTimeException e) {
        throw new CommandLine.TypeConversionException(
            "expected a time zone such as Europe/London or +09:00, found " + Text.quote(text));
      }
    }
  }
}
