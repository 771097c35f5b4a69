/** Files of past load: as a forecaster's history, and as a test of one. Uses {@code forecast}. */
@NullMarked
package org.scalims.global.history;

import org.jspecify.annotations.NullMarked;
