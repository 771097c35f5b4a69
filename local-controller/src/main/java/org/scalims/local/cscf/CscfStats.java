package org.scalims.local.cscf;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a CSCF has done since it started, and what still needs it. Kamailio's counters have 32 bits,
 * so a count may fall after some billions.
 *
 * @param packetsIn SIP messages received
 * @param phoneTransactions transactions that a P-CSCF's own phones began
 * @param commitments open transactions, and a P-CSCF's registrations and dialog legs; at 0 the
 *     instance can stop unnoticed
 */
public record CscfStats(long packetsIn, long phoneTransactions, int commitments) {
  private static final Pattern LINE =
      Pattern.compile("(-?\\d{1,10}) (-?\\d{1,10}) (-?\\d{1,10}) (\\d{1,9})\n");

  /** Reads the line that {@code route[TICK]} writes; empty unless it is whole. */
  static Optional<CscfStats> parse(String line) {
    Matcher fields = LINE.matcher(line);
    if (!fields.matches()) {
      return Optional.empty();
    }
    return Optional.of(
        new CscfStats(
            unsigned(fields.group(1)) + unsigned(fields.group(2)),
            unsigned(fields.group(3)),
            Integer.parseInt(fields.group(4))));
  }

  private static long unsigned(String counter) {
    return Long.parseLong(counter) & 0xffff_ffffL;
  }
}
