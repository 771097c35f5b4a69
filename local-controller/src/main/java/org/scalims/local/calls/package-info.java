/**
 * Calls as SIP proxies report them: ports for each phone, rewritten SDP, and the flows that follow.
 * No socket and no clock.
 */
@NullMarked
package org.scalims.local.calls;

import org.jspecify.annotations.NullMarked;
