/**
 * A site's part in scaling: its rounds, the path of each new flow, and whether a call is taken. The
 * simulator runs this and the pools. No socket and no clock.
 */
@NullMarked
package org.scalims.local.scaling;

import org.jspecify.annotations.NullMarked;
