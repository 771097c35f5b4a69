package org.scalims.local.pool;

import java.time.Duration;
import java.util.Map;

/**
 * An instance's figures. All but the last two count from its start.
 *
 * @param busy time spent on packets
 * @param overloadDrops packets dropped for want of capacity, not by a verdict
 * @param phoneTransactions for a P-CSCF, the transactions that its phones began
 * @param commitments for a CSCF, the registrations, dialogs and transactions that still need it
 */
public record Sample(
    long packetsIn,
    Duration busy,
    long overloadDrops,
    Map<String, Long> drops,
    long alerts,
    long phoneTransactions,
    int commitments,
    long residentBytes) {
  static final Sample NONE = new Sample(0, Duration.ZERO, 0, Map.of(), 0, 0, 0, 0);
}
