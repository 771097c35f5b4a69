package org.scalims.common.deployment;

/** What the operator knows of the load beyond what the service has measured. */
public record Forecasting() {}
