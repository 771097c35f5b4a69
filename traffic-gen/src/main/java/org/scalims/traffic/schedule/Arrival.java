package org.scalims.traffic.schedule;

import java.time.Duration;

/** One user appears in {@code site}, {@code time} after the schedule's start. */
public record Arrival(Duration time, String site) {}
