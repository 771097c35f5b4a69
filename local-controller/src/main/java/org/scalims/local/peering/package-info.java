/**
 * What local controllers say to each other, and the delays that they measure. No socket and no
 * clock.
 */
@NullMarked
package org.scalims.local.peering;

import org.jspecify.annotations.NullMarked;
