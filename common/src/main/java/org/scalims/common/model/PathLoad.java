package org.scalims.common.model;

/** What the calls that began on a path are sending now. */
public record PathLoad(ChainPath path, double packetsPerSecond) {}
