package org.scalims.simulator.report;

import static org.apache.commons.text.StringEscapeUtils.escapeHtml4;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Lines over time, as inline SVG. */
record Chart(String title, Instant start, Instant end, List<Line> lines) {
  private static final int WIDTH = 900;
  private static final int HEIGHT = 200;
  private static final int LEFT = 70;
  private static final int TOP = 10;
  private static final int TIME_TICKS = 6;
  private static final int MAX_POINTS = 450;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MM-dd HH:mm").withZone(ZoneOffset.UTC);

  /** Values are evenly spaced; NaN is none. {@code style} is a class of the page's style sheet. */
  record Line(String name, String style, List<Double> values) {}

  String html() {
    List<double[]> points = lines.stream().map(line -> thinned(line.values())).toList();
    double highest =
        points.stream().flatMapToDouble(Arrays::stream).filter(Double::isFinite).max().orElse(0);
    BigDecimal step = roundStep(highest > 0 ? highest / 4 : 0.25);
    int steps = (int) Math.max(1, Math.ceil(highest / step.doubleValue()));
    StringBuilder html =
        new StringBuilder(
            "<figure><figcaption>" + escapeHtml4(title) + "</figcaption><p class=\"legend\">");
    lines.forEach(
        line ->
            html.append(
                format("<span class=\"%s\">%s</span> ", line.style(), escapeHtml4(line.name()))));
    html.append(
        format(
            "</p>%n<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %d\">%n",
            escapeHtml4(title), LEFT + WIDTH + 45, TOP + HEIGHT + 25));
    for (int i = 0; i <= steps; i++) {
      double y = TOP + HEIGHT - (double) HEIGHT * i / steps;
      html.append(
          format(
              "<path class=\"grid\" d=\"M%d %.1fh%d\"/><text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>%n",
              LEFT,
              y,
              WIDTH,
              LEFT - 6,
              y + 4,
              step.multiply(BigDecimal.valueOf(i)).stripTrailingZeros().toPlainString()));
    }
    for (int i = 0; i <= TIME_TICKS; i++) {
      html.append(
          format(
              "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>%n",
              LEFT + WIDTH * i / TIME_TICKS,
              TOP + HEIGHT + 18,
              TIME.format(
                  start.plus(Duration.between(start, end).multipliedBy(i).dividedBy(TIME_TICKS)))));
    }
    // The first line is drawn last, on top.
    for (int i = lines.size() - 1; i >= 0; i--) {
      html.append(
          format(
              "<polyline class=\"%s\" points=\"%s\"><title>%s</title></polyline>%n",
              lines.get(i).style(),
              coordinates(points.get(i), steps * step.doubleValue()),
              escapeHtml4(lines.get(i).name())));
    }
    return html.append("</svg></figure>\n").toString();
  }

  private static String coordinates(double[] values, double top) {
    return IntStream.range(0, values.length)
        .filter(i -> Double.isFinite(values[i]))
        .mapToObj(
            i ->
                format(
                    "%.1f,%.1f",
                    LEFT + WIDTH * (i + 0.5) / values.length, TOP + HEIGHT * (1 - values[i] / top)))
        .collect(Collectors.joining(" "));
  }

  /** The highest of each few values, so that no spike is averaged away. */
  private static double[] thinned(List<Double> values) {
    int count = Math.min(values.size(), MAX_POINTS);
    return IntStream.range(0, count)
        .mapToDouble(
            i ->
                values.subList(i * values.size() / count, (i + 1) * values.size() / count).stream()
                    .mapToDouble(value -> value)
                    .filter(Double::isFinite)
                    .max()
                    .orElse(Double.NaN))
        .toArray();
  }

  /** 1, 2 or 5 times a power of ten. */
  private static BigDecimal roundStep(double atLeast) {
    int exponent = (int) Math.floor(Math.log10(atLeast));
    return IntStream.of(1, 2, 5, 10, 20)
        .mapToObj(digit -> BigDecimal.valueOf(digit).scaleByPowerOfTen(exponent))
        .filter(step -> step.doubleValue() >= atLeast)
        .findFirst()
        .orElseThrow();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation is not on the class path.
  private static String format(String format, Object... arguments) {
    return String.format(Locale.ROOT, format, arguments);
  }
}
