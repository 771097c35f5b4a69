package org.scalims.global.forecast;

/**
 * Makes one estimate of the experts' guesses. A vote among them is sound after a few steps; the
 * corrections of it are better after some hundreds; a second vote passes from one to the other.
 */
final class Panel {

  private final Experts experts = new Experts();

  // Each has its memory in steps, and then its sharpness or its caution.
  private final Vote vote = new Vote(Experts.COUNT, 100, 8);
  private final Vote hasty = new Vote(Experts.COUNT, 8, 4);
  private final Correction quick = new Correction(Experts.COUNT, 300, 20);
  private final Correction steady = new Correction(Experts.COUNT, 5000, 10);
  private final Vote last = new Vote(4, 100, 15);

  /** Begins with one value, and what was usual at its time. */
  Panel(double[] usual, double value) {
    experts.learn(usual, value);
  }

  double estimate(double[] usual) {
    return Math.max(0, last.of(finalists(experts.guesses(usual))));
  }

  void learn(double[] usual, double value) {
    double[] guesses = experts.guesses(usual);
    double[] finalists = finalists(guesses);

    last.learn(finalists, value);
    quick.learn(finalists[0], guesses, value);
    steady.learn(finalists[0], guesses, value);
    vote.learn(guesses, value);
    hasty.learn(guesses, value);
    experts.learn(usual, value);
  }

  private double[] finalists(double[] guesses) {
    double anchor = vote.of(guesses);
    return new double[] {
      anchor,
      hasty.of(guesses),
      Math.max(0, quick.of(anchor, guesses)),
      Math.max(0, steady.of(anchor, guesses))
    };
  }
}
