/**
 * Internal. When users arrive and who is paired with whom. Plain code: no socket, thread or clock.
 */
@NullMarked
package org.scalims.traffic.schedule;

import org.jspecify.annotations.NullMarked;
