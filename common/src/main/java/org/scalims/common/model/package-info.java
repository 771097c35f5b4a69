/** The values that controllers reason about. Uses the JDK and Jackson's annotations only. */
@NullMarked
package org.scalims.common.model;

import org.jspecify.annotations.NullMarked;
