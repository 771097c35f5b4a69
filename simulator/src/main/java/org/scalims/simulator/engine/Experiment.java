package org.scalims.simulator.engine;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.scalims.common.deployment.Deployment;
import org.scalims.global.forecast.LoadHistory;
import org.scalims.global.placement.Delays;

/**
 * What every policy is put through.
 *
 * @param warmUp the first part of {@code length}, which is run and not scored
 * @param calls in order of start, and the same on every pass; passes may run at the same time
 * @param history what the forecaster is told of the time before {@code start}
 */
public record Experiment(
    Deployment deployment,
    Delays delays,
    Duration bootTime,
    Instant start,
    Duration length,
    Duration warmUp,
    Iterable<Call> calls,
    List<LoadHistory> history) {}
