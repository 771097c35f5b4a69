/**
 * What the global controller and the sites say to each other. Values only; {@code link} carries
 * them.
 */
@NullMarked
package org.scalims.common.protocol;

import org.jspecify.annotations.NullMarked;
