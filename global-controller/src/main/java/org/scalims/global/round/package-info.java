/**
 * The five-step round, from messages and time to commands. Uses {@code census} and {@code
 * placement}; no socket, thread or clock.
 */
@NullMarked
package org.scalims.global.round;

import org.jspecify.annotations.NullMarked;
