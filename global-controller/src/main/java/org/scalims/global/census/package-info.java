/**
 * What the sites have told: checked, remembered, forecast and shown. Uses {@code forecast} and
 * {@code placement}'s delays; no socket, thread or clock.
 */
@NullMarked
package org.scalims.global.census;

import org.jspecify.annotations.NullMarked;
