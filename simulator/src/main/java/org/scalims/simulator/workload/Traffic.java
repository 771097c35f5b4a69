package org.scalims.simulator.workload;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.scalims.common.model.SiteId;
import org.scalims.simulator.engine.Call;

/** The calls that an input describes, between regions that it knows only by name. */
public interface Traffic {
  List<String> regions();

  Instant start();

  Duration length();

  /** In order of start, drawn on demand, and the same on every pass. */
  Iterable<Call> calls(Function<String, SiteId> siteOfRegion, int seed);
}
