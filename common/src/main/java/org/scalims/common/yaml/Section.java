package org.scalims.common.yaml;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;
import org.scalims.common.Text;

/**
 * A mapping with a fixed set of keys. Any other key is an error, so a misspelling is never ignored.
 */
public final class Section {
  private static final LevenshteinDistance NEAR = new LevenshteinDistance(3);

  private final Value mapping;
  private final Map<String, Value> entries;

  Section(Value mapping, List<String> keys) {
    this.mapping = mapping;
    this.entries = mapping.entries();
    for (Value key : mapping.keys()) {
      if (!keys.contains(key.text())) {
        throw key.error(unknown("key", key.text(), keys));
      }
    }
  }

  public Value get(String key) {
    return find(key).orElseThrow(() -> mapping.error("the key \"" + key + "\" is missing"));
  }

  public Optional<Value> find(String key) {
    return Optional.ofNullable(entries.get(key));
  }

  /** A nested section; one that is left out reads as empty. */
  public Section section(String key, String... keys) {
    return find(key).orElseGet(() -> YamlFile.parse("", "{}")).section(keys);
  }

  /** The items of a list; one that is left out reads as empty. */
  public List<Value> list(String key, int maxSize) {
    return find(key).map(value -> value.list(0, maxSize)).orElse(List.of());
  }

  static String unknown(String what, String given, Collection<String> valid) {
    ToIntFunction<String> distance =
        name -> NEAR.apply(name.toLowerCase(Locale.ROOT), given.toLowerCase(Locale.ROOT));
    return "unknown "
        + what
        + " "
        + Text.quote(given)
        + "; "
        + valid.stream()
            .sorted()
            .filter(
                name ->
                    distance.applyAsInt(name) >= 0 && distance.applyAsInt(name) < name.length() - 1)
            .min(Comparator.comparingInt(distance))
            .map(name -> "did you mean " + Text.quote(name) + "?")
            .orElseGet(() -> "expected one of " + String.join(", ", new TreeSet<>(valid)));
  }
}
