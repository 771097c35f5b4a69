package org.scalims.lab;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.file.Path;
import java.util.Optional;
import org.scalims.common.yaml.YamlFile;

/** Who may register in the lab: the call generator's users, and the deployment's own. */
final class Subscribers {
  static final int GENERATED = 5000;
  static final String PREFIX = "user";

  private Subscribers() {}

  /** A subscribers file, as JSON, which is also YAML. */
  static String file(Optional<Path> own, String password) {
    ObjectNode passwords = JsonNodeFactory.instance.objectNode();
    for (int number = 1; number <= GENERATED; number++) {
      passwords.put(PREFIX + number, password);
    }
    own.ifPresent(file -> add(file, passwords));
    return passwords.toPrettyString() + "\n";
  }

  private static void add(Path file, ObjectNode passwords) {
    YamlFile.read(file)
        .entries()
        .forEach(
            (user, password) -> {
              if (passwords.has(user)) {
                throw password.error(
                    "the lab keeps the names %1$s1 to %1$s%2$d for its call generator"
                        .formatted(PREFIX, GENERATED));
              }
              passwords.put(user, password.verbatim());
            });
  }
}
