/** rtpengine's ng protocol, by which SIP proxies hand their calls to the site. */
@NullMarked
package org.scalims.local.ng;

import org.jspecify.annotations.NullMarked;
