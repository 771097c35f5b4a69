package org.scalims.plugin;

import java.util.List;
import java.util.Map;

/**
 * A plan, by name.
 *
 * @param instances by site, then by function; a count that is left out is the snapshot's minimum
 * @param paths one for each demand
 */
public record Placement(Map<String, Map<String, Integer>> instances, List<Path> paths) {
  /** The site of each stage, for one pair. */
  public record Path(String entry, String exit, List<String> stages) {}
}
