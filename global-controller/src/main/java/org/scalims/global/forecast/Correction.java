package org.scalims.global.forecast;

/**
 * Corrects an estimate by how other guesses differ from it: {@code anchor + sum w[i] (guess[i] -
 * anchor)}. Unlike a vote's, these weights may be negative, so guesses can cancel each other's
 * noise.
 *
 * <p>The weights minimise the recent absolute error: ridge regression in which each step counts
 * inversely to its error, solved by one Gauss-Seidel sweep a step. They start at zero.
 */
final class Correction {
  /** Errors under this share of the typical one all count alike, which bounds a step's say. */
  private static final double SMALL_ERROR = 0.3;

  private final double[][] products;
  private final double[] targets;
  private final double[] weights;
  private final double kept;
  private final double cautionSteps;
  private double steps;
  private double errors;

  /** After {@code cautionSteps}, a lone guess has half the weight that its record calls for. */
  Correction(int guesses, double memorySteps, double cautionSteps) {
    products = new double[guesses][guesses];
    targets = new double[guesses];
    weights = new double[guesses];
    kept = 1 - 1 / memorySteps;
    this.cautionSteps = cautionSteps;
  }

  double of(double anchor, double[] guesses) {
    double corrected = anchor;
    for (int i = 0; i < weights.length; i++) {
      corrected += weights[i] * (guesses[i] - anchor);
    }
    return corrected;
  }

  void learn(double anchor, double[] guesses, double actual) {
    double error = Math.abs(actual - of(anchor, guesses));
    steps = steps * kept + 1;
    errors = errors * kept + error;
    double say = 1 / Math.max(error, SMALL_ERROR * errors / steps + 1e-9);
    for (int i = 0; i < weights.length; i++) {
      double lead = say * (guesses[i] - anchor);
      targets[i] = targets[i] * kept + lead * (actual - anchor);
      double[] row = products[i];
      double explained = 0;
      for (int j = 0; j < row.length; j++) {
        row[j] = row[j] * kept + lead * (guesses[j] - anchor);
        explained += j == i ? 0 : row[j] * weights[j];
      }
      // The second term holds back a guess that has hardly differed from the anchor so far.
      double ridge = cautionSteps * (row[i] + errors) / steps + 1e-9;
      weights[i] = (targets[i] - explained) / (row[i] + ridge);
    }
  }
}
