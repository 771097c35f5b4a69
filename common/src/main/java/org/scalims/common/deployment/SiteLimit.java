package org.scalims.common.deployment;

import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/**
 * The audio of calls among the sites {@code between} may enter only those and the sites {@code
 * via}.
 */
public record SiteLimit(Set<SiteId> between, Set<SiteId> via) {
  boolean covers(Pair pair) {
    return between.contains(pair.entry()) && between.contains(pair.exit());
  }

  Set<SiteId> sites() {
    return Stream.concat(between.stream(), via.stream()).collect(Collectors.toSet());
  }

  boolean allows(ChainPath path) {
    return !covers(path.pair()) || sites().containsAll(path.stages());
  }
}
