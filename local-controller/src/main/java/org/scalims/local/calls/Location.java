package org.scalims.local.calls;

import org.scalims.common.model.Endpoint;
import org.scalims.common.model.SiteId;

/** Where a party's media goes. */
sealed interface Location {
  /** To a phone of this site. */
  record Phone(Endpoint endpoint) implements Location {}

  /** To a phone of another site, for which a port of that site stands. */
  record Remote(SiteId site, int port) implements Location {}
}
