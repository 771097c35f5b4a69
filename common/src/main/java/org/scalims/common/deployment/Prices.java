package org.scalims.common.deployment;

/**
 * What a site costs, in any one currency.
 *
 * @param egressPerGb of traffic that it sends to another site
 */
public record Prices(double instancePerHour, double egressPerGb) {
  /** Without prices, the cheapest plan is the one with the fewest instances. */
  public static final Prices DEFAULT = new Prices(1, 0);
}
