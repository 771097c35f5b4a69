package org.scalims.common.model;

/** What enters the service at a pair's entry site, bound for its exit site. */
public record PairLoad(Pair pair, double packetsPerSecond, double transactionsPerSecond) {
  /** What a user in a call is taken to send: a packet every 20 ms. */
  public static final int FLOW_PPS = 50;
}
