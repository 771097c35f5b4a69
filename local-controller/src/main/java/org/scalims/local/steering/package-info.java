/**
 * Flows: the paths and ids of those that enter here, and the instances and rules of all that pass.
 * No socket and no clock.
 */
@NullMarked
package org.scalims.local.steering;

import org.jspecify.annotations.NullMarked;
