/**
 * A site's instances: how many run, which take new flows, which stay warm, and which are
 * overloaded. No process and no clock.
 */
@NullMarked
package org.scalims.local.pool;

import org.jspecify.annotations.NullMarked;
