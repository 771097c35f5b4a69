/** Internal. Runs policies side by side, over seeds, and says what the comparison shows. */
@NullMarked
package org.scalims.simulator.study;

import org.jspecify.annotations.NullMarked;
