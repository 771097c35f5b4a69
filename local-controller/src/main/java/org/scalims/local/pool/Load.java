package org.scalims.local.pool;

import java.time.Duration;

/** What an instance did between two samples. */
record Load(double packetsPerSecond, double busyShare, long overloadDrops, long residentBytes) {
  static final Load IDLE = new Load(0, 0, 0, 0);

  static Load between(Sample earlier, Sample later, Duration elapsed) {
    double nanos = (double) elapsed.toNanos();
    return new Load(
        Math.max(0, later.packetsIn() - earlier.packetsIn()) * 1e9 / nanos,
        Math.max(0, (double) later.busy().minus(earlier.busy()).toNanos() / nanos),
        later.overloadDrops() - earlier.overloadDrops(),
        later.residentBytes());
  }
}
