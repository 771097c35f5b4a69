package org.scalims.simulator.engine;

import org.scalims.common.model.SiteId;

/**
 * A call, with a flow of 50 packets a second each way. It starts so long after the experiment does.
 */
public record Call(long startMillis, long lengthMillis, SiteId caller, SiteId callee) {}
