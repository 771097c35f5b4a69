/**
 * Reads CSV as people and spreadsheets save it, and writes CSV that stays text. A format is decided
 * per column, from the whole column; what stays ambiguous is refused with its line and the fix.
 */
@NullMarked
package org.scalims.common.csv;

import org.jspecify.annotations.NullMarked;
