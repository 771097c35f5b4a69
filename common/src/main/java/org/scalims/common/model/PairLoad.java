package org.scalims.common.model;

/** What enters the service at a pair's entry site, bound for its exit site. */
public record PairLoad(Pair pair, double packetsPerSecond, double transactionsPerSecond) {}
