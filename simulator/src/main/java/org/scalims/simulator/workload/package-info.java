/**
 * Internal. Turns scenarios, call counts and call records into calls, and site names into a
 * deployment and its delays.
 */
@NullMarked
package org.scalims.simulator.workload;

import org.jspecify.annotations.NullMarked;
