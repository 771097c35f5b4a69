/** From samples to the next interval's value. Uses Commons Math; no socket, thread or clock. */
@NullMarked
package org.scalims.global.forecast;

import org.jspecify.annotations.NullMarked;
