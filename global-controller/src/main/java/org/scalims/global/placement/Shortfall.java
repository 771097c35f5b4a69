package org.scalims.global.placement;

import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/** Something that a plan cannot give. */
public sealed interface Shortfall {
  /** The pair's path is beyond the bound. {@code delayMs} is infinite when a hop's is unknown. */
  record TooSlow(Pair pair, double delayMs) implements Shortfall {}

  /** The site's limit leaves a function fewer instances than its load needs. */
  record Capped(SiteId site, FunctionId function, int needed, int granted) implements Shortfall {}
}
