/** Runs instances, and reports what becomes of them. It decides nothing. */
@NullMarked
package org.scalims.local.driver;

import org.jspecify.annotations.NullMarked;
