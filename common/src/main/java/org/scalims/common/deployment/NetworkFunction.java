package org.scalims.common.deployment;

import java.nio.file.Path;
import java.util.Optional;
import org.scalims.common.model.FunctionId;

/**
 * A kind of instance.
 *
 * @param capacity what one instance handles: packets/s of media, or SIP transactions/s
 * @param graph the graph that a media function runs, when it is not the built-in one of its name
 * @param enforceCapacity whether instances drop what exceeds {@code capacity}, as in the lab
 */
public record NetworkFunction(
    FunctionId id,
    double capacity,
    Thresholds thresholds,
    int memoryLimitMb,
    Optional<Path> graph,
    boolean enforceCapacity) {
  /** The level above which each signal counts towards overload, before headroom. */
  public record Thresholds(double busyShare, double memoryShare, double packetsPerSecond) {}
}
