package org.scalims.common.deployment;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.function.Function;
import org.scalims.common.model.SiteId;
import org.scalims.common.yaml.Section;
import org.scalims.common.yaml.Value;

/** Reads and writes the {@code forecast} section. */
final class ForecastingSection {
  private ForecastingSection() {}

  static Forecasting read(Section root, Function<Value, SiteId> site) {
    root.section("forecast");
    return new Forecasting();
  }

  static void write(Forecasting forecasting, ObjectNode node, Function<SiteId, String> name) {}
}
