/**
 * The switch as the controller wants it: the pipeline, one reconciler, and packets that outran
 * their rule. No socket and no clock.
 */
@NullMarked
package org.scalims.local.rules;

import org.jspecify.annotations.NullMarked;
