package org.scalims.global.forecast;

/** Averages guesses, each with the weight (least recent error / its recent error)^sharpness. */
final class Vote {
  private final double[] errors;
  private final double kept;
  private final double sharpness;

  Vote(int guesses, double memorySteps, double sharpness) {
    errors = new double[guesses];
    kept = 1 - 1 / memorySteps;
    this.sharpness = sharpness;
  }

  double of(double[] guesses) {
    double least = Double.POSITIVE_INFINITY;
    for (double error : errors) {
      least = Math.min(least, error);
    }
    double sum = 0;
    double weights = 0;
    for (int i = 0; i < errors.length; i++) {
      double weight = errors[i] == least ? 1 : Math.pow(least / errors[i], sharpness);
      // As differences, so that guesses that agree give exactly their value.
      sum += weight * (guesses[i] - guesses[0]);
      weights += weight;
    }
    return guesses[0] + sum / weights;
  }

  void learn(double[] guesses, double actual) {
    for (int i = 0; i < errors.length; i++) {
      errors[i] = errors[i] * kept + Math.abs(actual - guesses[i]);
    }
  }
}
