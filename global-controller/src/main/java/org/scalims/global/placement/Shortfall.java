package org.scalims.global.placement;

import java.util.Locale;
import java.util.function.Function;
import org.scalims.common.model.FunctionId;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;

/** Something that a plan cannot give. */
public sealed interface Shortfall {
  String describe(Function<SiteId, String> names);

  /** The pair's path is beyond the bound. {@code delayMs} is infinite when a hop's is unknown. */
  record TooSlow(Pair pair, double delayMs) implements Shortfall {
    @Override
    public String describe(Function<SiteId, String> names) {
      return names.apply(pair.entry())
          + " to "
          + names.apply(pair.exit())
          + (Double.isFinite(delayMs)
              ? String.format(Locale.ROOT, " takes %.1f ms", delayMs)
              : " has no known delay");
    }
  }

  /** The same, but a path through a site that the pair may not enter would meet the bound. */
  record Confined(Pair pair, double delayMs) implements Shortfall {
    @Override
    public String describe(Function<SiteId, String> names) {
      return new TooSlow(pair, delayMs).describe(names) + " within its allowed sites";
    }
  }

  /** The site's limit leaves a function fewer instances than its load needs. */
  record Capped(SiteId site, FunctionId function, int needed, int granted) implements Shortfall {
    @Override
    public String describe(Function<SiteId, String> names) {
      return names.apply(site) + " has room for " + granted + " of " + needed + " " + function;
    }
  }
}
