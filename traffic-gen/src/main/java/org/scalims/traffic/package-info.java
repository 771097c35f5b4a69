/**
 * The call generator: plays a scenario against a service and reports what its users saw. It may use
 * {@code common} and its own sub-packages, which are internal.
 */
@NullMarked
package org.scalims.traffic;

import org.jspecify.annotations.NullMarked;
