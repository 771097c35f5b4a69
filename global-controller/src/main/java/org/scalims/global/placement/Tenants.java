package org.scalims.global.placement;

import java.util.Arrays;

/** The movable flows in each pool. Adding, removing and picking one take constant time. */
final class Tenants {
  private final Grid grid;
  private final int[][] flowsByPool;
  private final int[] counts;

  /** For each flow and stage, its place among the pool's flows. */
  private final int[][] places;

  Tenants(Grid grid, int flowCount) {
    this.grid = grid;
    flowsByPool = new int[grid.sites * grid.stages][4];
    counts = new int[flowsByPool.length];
    places = new int[flowCount][grid.stages];
  }

  void clear() {
    Arrays.fill(counts, 0);
  }

  void add(int flow, int[] route) {
    for (int stage = 0; stage < route.length; stage++) {
      int pool = grid.pool(route[stage], stage);
      if (counts[pool] == flowsByPool[pool].length) {
        flowsByPool[pool] = Arrays.copyOf(flowsByPool[pool], 2 * counts[pool]);
      }
      places[flow][stage] = counts[pool];
      flowsByPool[pool][counts[pool]++] = flow;
    }
  }

  void remove(int flow, int[] route) {
    for (int stage = 0; stage < route.length; stage++) {
      int pool = grid.pool(route[stage], stage);
      int last = flowsByPool[pool][--counts[pool]];
      flowsByPool[pool][places[flow][stage]] = last;
      places[last][stage] = places[flow][stage];
    }
  }

  int count(int pool) {
    return counts[pool];
  }

  int get(int pool, int place) {
    return flowsByPool[pool][place];
  }
}
