package org.scalims.common.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The site of each stage of the chain, for one pair. */
public record ChainPath(Pair pair, List<SiteId> stages) {
  public ChainPath {
    stages = List.copyOf(stages);
  }

  /** The path a pair has before any plan: every stage in the entry site. */
  public static ChainPath atEntry(Pair pair, int stageCount) {
    return new ChainPath(pair, Collections.nCopies(stageCount, pair.entry()));
  }

  /** The sites a packet visits, in order, from entry to exit. Each step is a WAN hop. */
  public List<SiteId> route() {
    List<SiteId> route = new ArrayList<>(List.of(pair.entry()));
    Stream.concat(stages.stream(), Stream.of(pair.exit()))
        .forEachOrdered(
            site -> {
              if (!site.equals(route.get(route.size() - 1))) {
                route.add(site);
              }
            });
    return route;
  }

  /** Whether a packet never returns to a site it has left. */
  public boolean loopFree() {
    List<SiteId> route = route();
    return Set.copyOf(route).size() == route.size();
  }
}
