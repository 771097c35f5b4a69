package org.scalims.global.placement;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * A route for every flow, changed a step at a time, and the best such set seen so far. A step is
 * one or more calls of {@link #propose} and then one of {@link #settle}. A route that has been
 * taken is never written to, so sets of routes share them.
 */
final class Packing {
  private static final int MAX_PROPOSALS = 2;

  /** While the cost is eased, delay weighs enough to keep flows from needless detours. */
  private static final double EASED_DELAY_SHARE = 0.01;

  private final Grid grid;
  private final List<Flow> flows;
  private final Weights weights;
  private final Pools pools;
  private final Tenants tenants;
  private final int[][] routes;
  private final double[] exactBySite;
  private final double[] easedBySite;
  private double easedPerPpsMs;
  private double cost;

  private final int[][] best;
  private final BitSet changedSinceBest = new BitSet();
  private double bestCost = Double.POSITIVE_INFINITY;

  private final int[] proposedFlows = new int[MAX_PROPOSALS];
  private final int[][] proposedRoutes;
  private int proposals;
  private final int[] touched;
  private final double[] touchedExact;
  private final double[] touchedEased;
  private int touches;

  Packing(Grid grid, List<Flow> flows, Weights weights) {
    this.grid = grid;
    this.flows = flows;
    this.weights = weights;
    pools = new Pools(grid, weights);
    tenants = new Tenants(grid, flows.size());
    routes = new int[flows.size()][];
    best = new int[flows.size()][];
    exactBySite = new double[grid.sites];
    easedBySite = new double[grid.sites];
    proposedRoutes = new int[MAX_PROPOSALS][grid.stages];
    touched = new int[grid.sites];
    touchedExact = new double[grid.sites];
    touchedEased = new double[grid.sites];
    restart();
  }

  int[] route(int flow) {
    return routes[flow];
  }

  Tenants tenants() {
    return tenants;
  }

  int[][] best() {
    return best.clone();
  }

  double bestCost() {
    return bestCost;
  }

  /** Puts every flow on its first route, and forgets the best. */
  void restart() {
    resume(flows.stream().map(flow -> flow.start).toArray(int[][]::new));
  }

  /** Continues from the given routes, which become the best. */
  void resume(int[][] from) {
    pools.reset(flows);
    tenants.clear();
    cost = 0;
    for (int i = 0; i < routes.length; i++) {
      Flow flow = flows.get(i);
      routes[i] = from[i];
      best[i] = from[i];
      pools.carry(flow, from[i], 1);
      cost += routeCost(flow, from[i]) + weights.perPpsMs() * ppsMs(flow, from[i]);
      if (flow.choices.length > 0) {
        tenants.add(i, from[i]);
      }
    }
    sharpen(Double.POSITIVE_INFINITY);
    cost += Arrays.stream(exactBySite).sum();
    bestCost = cost;
    changedSinceBest.clear();
  }

  /** Sets how near the eased cost is to the exact one; infinity makes them equal. */
  void sharpen(double sharpness) {
    pools.sharpen(sharpness);
    easedPerPpsMs =
        weights.perPpsMs()
            * (Double.isFinite(sharpness)
                ? EASED_DELAY_SHARE * weights.grain() / weights.tieGrain()
                : 1);
    for (int site = 0; site < grid.sites; site++) {
      pools.price(site);
      exactBySite[site] = pools.exact;
      easedBySite[site] = pools.eased;
    }
  }

  /** The flows of one step differ. The route is copied. */
  void propose(int flow, int[] route) {
    proposedFlows[proposals] = flow;
    System.arraycopy(route, 0, proposedRoutes[proposals++], 0, route.length);
  }

  /** Takes the proposals if they add no more than {@code allowance} to the eased cost. */
  void settle(double allowance) {
    double exact = 0;
    double addedPpsMs = 0;
    for (int i = 0; i < proposals; i++) {
      Flow flow = flows.get(proposedFlows[i]);
      int[] from = routes[proposedFlows[i]];
      int[] to = proposedRoutes[i];
      exact += routeCost(flow, to) - routeCost(flow, from);
      addedPpsMs += ppsMs(flow, to) - ppsMs(flow, from);
      pools.carry(flow, from, -1);
      pools.carry(flow, to, 1);
      touch(flow, from, to);
    }
    double eased = exact + easedPerPpsMs * addedPpsMs;
    exact += weights.perPpsMs() * addedPpsMs;
    for (int i = 0; i < touches; i++) {
      pools.price(touched[i]);
      touchedExact[i] = pools.exact;
      touchedEased[i] = pools.eased;
      exact += pools.exact - exactBySite[touched[i]];
      eased += pools.eased - easedBySite[touched[i]];
    }
    if (eased <= allowance) {
      commit(exact);
    } else {
      undo();
    }
    proposals = 0;
    touches = 0;
  }

  private void undo() {
    for (int i = 0; i < proposals; i++) {
      Flow flow = flows.get(proposedFlows[i]);
      pools.carry(flow, proposedRoutes[i], -1);
      pools.carry(flow, routes[proposedFlows[i]], 1);
    }
  }

  private void commit(double change) {
    for (int i = 0; i < touches; i++) {
      exactBySite[touched[i]] = touchedExact[i];
      easedBySite[touched[i]] = touchedEased[i];
    }
    for (int i = 0; i < proposals; i++) {
      int flow = proposedFlows[i];
      tenants.remove(flow, routes[flow]);
      routes[flow] = proposedRoutes[i].clone();
      tenants.add(flow, routes[flow]);
      changedSinceBest.set(flow);
    }
    cost += change;
    // The running sum drifts, and drift must not pass for a saving.
    if (cost < bestCost - weights.tieGrain() / 1000) {
      bestCost = cost;
      for (int i = changedSinceBest.nextSetBit(0); i >= 0; i = changedSinceBest.nextSetBit(i + 1)) {
        best[i] = routes[i];
      }
      changedSinceBest.clear();
    }
  }

  /** Notes the sites whose load a move changes. */
  private void touch(Flow flow, int[] from, int[] to) {
    boolean everyStage = flow.heldPps > 0 || weights.movedMargin() > 0;
    for (int stage = 0; stage < from.length; stage++) {
      if (everyStage || from[stage] != to[stage]) {
        touch(from[stage]);
        touch(to[stage]);
      }
      if (flow.heldPps > 0) {
        touch(flow.home[stage]);
      }
    }
  }

  private void touch(int site) {
    for (int i = 0; i < touches; i++) {
      if (touched[i] == site) {
        return;
      }
    }
    touched[touches++] = site;
  }

  private double routeCost(Flow flow, int[] route) {
    double total = flow.egressCost(route);
    if (weights.perMove() > 0 && flow.movesTo(route)) {
      total += weights.perMove();
      for (int stage = 0; stage < route.length; stage++) {
        total += route[stage] == flow.home[stage] ? 0 : weights.perMovedPps() * flow.pps;
      }
    }
    return total;
  }

  /** A flow whose delay is unknown has that delay on every route open to it. */
  private static double ppsMs(Flow flow, int[] route) {
    double delayMs = flow.delayMs(route);
    return Double.isFinite(delayMs) ? flow.pps * delayMs : 0;
  }
}
