package org.scalims.simulator.workload;

import java.text.Normalizer;
import java.util.Collection;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.scalims.common.Failure;
import org.scalims.common.Text;

/** {@code West US}, {@code west-us} and {@code westus} are one region. */
final class RegionNames {
  private static final Pattern ORNAMENT =
      Pattern.compile("[^\\p{L}\\p{M}\\p{N}]|[\\u0300-\\u036f]");
  private static final int MAX_LISTED = 12;

  private RegionNames() {}

  /** What all spellings of a name share. */
  static String key(String name) {
    String decomposed = Normalizer.normalize(name, Normalizer.Form.NFKD);
    return ORNAMENT.matcher(decomposed).replaceAll("").toLowerCase(Locale.ROOT);
  }

  static Optional<String> find(String name, Collection<String> known) {
    String key = key(name);
    return known.contains(name)
        ? Optional.of(name)
        : known.stream().filter(other -> key(other).equals(key)).findFirst();
  }

  /** {@code name} as it is spelt in {@code known}, the regions of {@code source}. */
  static String require(String name, Collection<String> known, String source) {
    return find(name, known)
        .orElseThrow(
            () ->
                new Failure(
                    "%s lacks the region %s; it has %s"
                        .formatted(source, Text.quote(name), list(known))));
  }

  static String list(Collection<String> names) {
    return names.stream().limit(MAX_LISTED).map(Text::quote).collect(Collectors.joining(", "))
        + (names.size() > MAX_LISTED ? " and " + (names.size() - MAX_LISTED) + " more" : "");
  }
}
