package org.scalims.common.deployment;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.scalims.common.model.Peak;
import org.scalims.common.model.SiteId;
import org.scalims.common.yaml.Section;
import org.scalims.common.yaml.Value;

/** Reads and writes the {@code forecast} section. */
public final class ForecastingSection {
  public static final int MAX_PEAKS = 1000;
  private static final int MAX_USERS = 10_000_000;

  private ForecastingSection() {}

  static Forecasting read(Section root, Function<Value, SiteId> site) {
    Section section = root.section("forecast", "history", "peaks");
    Map<SiteId, Forecasting.History> history = new LinkedHashMap<>();
    for (Value item : section.list("history", SiteId.MAX)) {
      Forecasting.History past = history(item, site);
      if (history.put(past.site(), past) != null) {
        throw item.error("this site already has a history");
      }
    }
    return new Forecasting(
        List.copyOf(history.values()),
        section.list("peaks", MAX_PEAKS).stream().map(item -> peak(item, site)).toList());
  }

  private static Forecasting.History history(Value item, Function<Value, SiteId> site) {
    Section section = item.section("site", "file", "timeZone", "callLength");
    return new Forecasting.History(
        site.apply(section.get("site")),
        section.get("file").path(),
        section
            .find("timeZone")
            .map(
                zone ->
                    zone.as(
                        "a time zone such as Europe/London or +09:00",
                        text -> temporal(() -> ZoneId.of(text))))
            .orElse(ZoneOffset.UTC),
        section
            .find("callLength")
            .map(length -> length.duration(Duration.ofSeconds(1), Duration.ofHours(24))));
  }

  /** The API takes a peak in the same form. */
  public static Peak peak(Value item, Function<Value, SiteId> site) {
    Section section = item.section("site", "start", "duration", "users");
    return new Peak(
        site.apply(section.get("site")),
        section
            .get("start")
            .as(
                "a time with its offset, such as 2027-01-01T00:00+09:00",
                text ->
                    temporal(() -> OffsetDateTime.parse(text.replace(' ', 'T')))
                        .filter(time -> time.getYear() > 0 && time.getYear() <= 9999))
            .toInstant(),
        section.get("duration").duration(Duration.ofSeconds(1), Duration.ofDays(7)),
        section.get("users").integer(1, MAX_USERS));
  }

  private static <T> Optional<T> temporal(Supplier<T> parser) {
    try {
      return Optional.of(parser.get());
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  static void write(Forecasting forecasting, ObjectNode node, Function<SiteId, String> name) {
    ArrayNode history = node.putArray("history");
    for (Forecasting.History past : forecasting.history()) {
      ObjectNode item =
          history
              .addObject()
              .put("site", name.apply(past.site()))
              .put("file", past.file().toString())
              .put("timeZone", past.zone().getId());
      past.callLength().ifPresent(length -> item.put("callLength", Value.spell(length)));
    }
    ArrayNode peaks = node.putArray("peaks");
    forecasting.peaks().forEach(peak -> write(peak, peaks.addObject(), name));
  }

  public static ObjectNode write(Peak peak, ObjectNode node, Function<SiteId, String> name) {
    return node.put("site", name.apply(peak.site()))
        .put("start", peak.start().toString())
        .put("duration", Value.spell(peak.duration()))
        .put("users", peak.users());
  }
}
