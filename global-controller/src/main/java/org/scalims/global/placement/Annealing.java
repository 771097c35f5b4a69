package org.scalims.global.placement;

import java.util.List;
import java.util.SplittableRandom;

/**
 * Simulated annealing over the flows' routes. A run cools while the eased cost of {@link Pools}
 * sharpens, and then polishes its best routes at the exact cost. The best of several runs wins.
 * Effort is counted in steps and the seed is fixed, so a problem always gets the same answer.
 */
final class Annealing {
  /** The steps of one run for each flow that can move, and limits on the runs and on all steps. */
  private record Effort(int stepsPerFlow, int maxRuns, int stepsInAll, int maxStepsPerRun) {}

  private static final Effort SNAPSHOT = new Effort(500, 400, 2_000_000, 8_000_000);
  private static final Effort ROUND = new Effort(500, 2, 2_000_000, 2_000_000);
  private static final long SEED = 1;

  /** How many temperatures a cooling passes through. */
  private static final int LEVELS = 40;

  private static final double HOT_GRAINS = 0.5;
  private static final double COOL_GRAINS = 0.03;
  private static final double FIRST_SHARPNESS = 0.5;
  private static final double LAST_SHARPNESS = 20;

  private final SplittableRandom dice = new SplittableRandom(SEED);
  private final Weights weights;
  private final Packing packing;
  private final Moves moves;
  private final Effort effort;
  private final double lowerBound;

  Annealing(Grid grid, List<Flow> flows) {
    weights = Weights.of(grid, flows);
    packing = new Packing(grid, flows, weights);
    moves = new Moves(grid, flows, packing, dice);
    effort = grid.minInstances > 0 && weights.perMove() > 0 ? ROUND : SNAPSHOT;
    lowerBound = LowerBound.of(grid, flows);
  }

  /** A route for each flow. */
  int[][] search() {
    int[][] best = packing.best();
    double bestCost = packing.bestCost();
    long flows = moves.movableFlows();
    if (flows == 0 || nothingToSave(bestCost)) {
      return best;
    }
    int steps = (int) Math.min(effort.maxStepsPerRun(), flows * effort.stepsPerFlow());

    int runs = Math.max(1, Math.min(effort.maxRuns(), effort.stepsInAll() / steps));
    for (int run = 0; run < runs && !nothingToSave(bestCost); run++) {
      packing.restart();
      run(steps);
      if (packing.bestCost() < bestCost - weights.tieGrain() / 1000) {
        best = packing.best();
        bestCost = packing.bestCost();
      }
    }
    return best;
  }

  /** Whether even a plan at the lower bound would not repay one move. */
  private boolean nothingToSave(double cost) {
    return cost - lowerBound < weights.perMove();
  }

  private void run(int steps) {
    double grain = weights.grain();
    for (int level = 0; level < LEVELS; level++) {
      packing.sharpen(between(FIRST_SHARPNESS, LAST_SHARPNESS, level));
      walk(grain * between(HOT_GRAINS, COOL_GRAINS, level), steps * 7 / 10 / LEVELS);
    }
    polish(grain * COOL_GRAINS, steps * 2 / 10);
    polish(weights.tieGrain() / 5, steps / 10);
  }

  private void polish(double temperature, int steps) {
    packing.resume(packing.best());
    for (int level = 0; level < LEVELS; level++) {
      walk(between(temperature, temperature / 50, level), steps / LEVELS);
    }
  }

  /** Metropolis: a step that costs c more is taken with probability exp(-c / temperature). */
  private void walk(double temperature, int steps) {
    for (int step = 0; step < steps; step++) {
      if (moves.propose()) {
        packing.settle(temperature * dice.nextExponential());
      }
    }
  }

  /** A geometric series over the levels. {@link StrictMath} gives every machine the same one. */
  private static double between(double first, double last, int level) {
    return first * StrictMath.pow(last / first, level / (LEVELS - 1.0));
  }
}
