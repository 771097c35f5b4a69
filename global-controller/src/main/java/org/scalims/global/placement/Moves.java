package org.scalims.global.placement;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Draws the steps of the search. Every route that it proposes is open to its flow. */
final class Moves {
  private final Grid grid;
  private final List<Flow> flows;
  private final Packing packing;
  private final SplittableRandom dice;
  private final int[] movable;
  private final int[] draft;

  Moves(Grid grid, List<Flow> flows, Packing packing, SplittableRandom dice) {
    this.grid = grid;
    this.flows = flows;
    this.packing = packing;
    this.dice = dice;
    movable =
        IntStream.range(0, flows.size()).filter(i -> flows.get(i).choices.length > 0).toArray();
    draft = new int[grid.stages];
  }

  int movableFlows() {
    return movable.length;
  }

  /** Proposes a new route for one flow, and perhaps a second; false if the draw gave none. */
  boolean propose() {
    int index = movable[below(movable.length)];
    Flow flow = flows.get(index);
    int[] route = packing.route(index);
    int stage = below(grid.stages);
    switch (below(16)) {
      case 0 -> System.arraycopy(flow.start, 0, draft, 0, draft.length);
      case 1 -> drawAfresh(flow);
      case 2, 3, 4 -> redirect(flow, route, stage, flow.entry);
      case 5, 6, 7 -> redirect(flow, route, stage, flow.exit);
      case 8 -> redirect(flow, route, stage, route[below(grid.stages)]);
      default -> redirect(flow, route, stage, anyChoice(flow));
    }
    if (Arrays.equals(draft, route) || !flow.admits(draft)) {
      return false;
    }
    packing.propose(index, draft);
    if (draft[stage] != route[stage] && below(2) == 0) {
      displace(stage, draft[stage], route[stage]);
    }
    return true;
  }

  /** Makes room in a full pool: one of its flows goes to the site just left, or to another. */
  private void displace(int stage, int crowded, int vacated) {
    int pool = grid.pool(crowded, stage);
    int count = packing.tenants().count(pool);
    if (count > 0) {
      int index = packing.tenants().get(pool, below(count));
      Flow flow = flows.get(index);
      redirect(flow, packing.route(index), stage, below(4) > 0 ? vacated : anyChoice(flow));
      if (flow.admits(draft)) {
        packing.propose(index, draft);
      }
    }
  }

  /**
   * Drafts the route with a stage in another site. Its neighbours follow where the route would
   * otherwise loop, and now and then by chance.
   */
  private void redirect(Flow flow, int[] route, int stage, int site) {
    System.arraycopy(route, 0, draft, 0, draft.length);
    if (!flow.mayUse(site)) {
      return;
    }
    int first = site == flow.entry ? 0 : stage;
    int last = site == flow.exit ? draft.length - 1 : stage;
    while (first > 0 && (route[first - 1] == flow.exit ? site != flow.exit : below(4) == 0)) {
      first--;
    }
    while (last < draft.length - 1
        && (route[last + 1] == flow.entry ? site != flow.entry : below(4) == 0)) {
      last++;
    }
    for (int other = 0; other < draft.length; other++) {
      if (route[other] == site) {
        first = Math.min(first, other);
        last = Math.max(last, other);
      }
    }
    Arrays.fill(draft, first, last + 1, site);
  }

  /** Reaches routes that are fast enough although all those one change away are too slow. */
  private void drawAfresh(Flow flow) {
    for (int stage = 0; stage < draft.length; stage++) {
      draft[stage] = stage > 0 && below(2) == 0 ? draft[stage - 1] : anyChoice(flow);
    }
  }

  private int anyChoice(Flow flow) {
    return flow.choices[below(flow.choices.length)];
  }

  /** Scales where {@code nextInt(bound)} would divide, which is slower. */
  private int below(int bound) {
    return (int) (((dice.nextLong() >>> 32) * bound) >>> 32);
  }
}
