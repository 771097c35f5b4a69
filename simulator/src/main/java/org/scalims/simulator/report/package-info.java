/** Internal. Writes a comparison as CSV and as HTML. Uses {@code study}. */
@NullMarked
package org.scalims.simulator.report;

import org.jspecify.annotations.NullMarked;
