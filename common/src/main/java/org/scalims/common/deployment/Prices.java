package org.scalims.common.deployment;

import org.scalims.common.yaml.Section;

/**
 * What a site costs, in any one currency.
 *
 * @param egressPerGb of traffic that it sends to another site
 */
public record Prices(double instancePerHour, double egressPerGb) {
  /** What a packet is billed as: 20 ms of G.711 in RTP, UDP and IP, inside VxLAN. */
  public static final int PACKET_BYTES = 250;

  /** Without prices, the cheapest plan is the one with the fewest instances. */
  public static final Prices DEFAULT = new Prices(1, 0);

  private static final double MAX_PRICE = 1e6;

  /** The hourly price of sending one packet a second to another site. */
  public double egressPerPps(double packetBytes) {
    return egressPerGb * packetBytes * 3600 / 1e9;
  }

  /** From a site's keys, which a deployment and a snapshot share. */
  public static Prices read(Section site) {
    return new Prices(
        site.find("instancePricePerHour")
            .map(price -> price.number(0, MAX_PRICE))
            .orElse(DEFAULT.instancePerHour),
        site.find("egressPricePerGb")
            .map(price -> price.number(0, MAX_PRICE))
            .orElse(DEFAULT.egressPerGb));
  }
}
