/** Planning problems and plans by name, as files and plug-ins have them. Uses {@code placement}. */
@NullMarked
package org.scalims.global.snapshot;

import org.jspecify.annotations.NullMarked;
