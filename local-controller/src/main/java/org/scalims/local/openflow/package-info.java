/** Speaks OpenFlow 1.4 to the site's switch, with OpenFlowJ on Netty. It decides nothing. */
@NullMarked
package org.scalims.local.openflow;

import org.jspecify.annotations.NullMarked;
