/**
 * How many instances run where, and which sites each pair's media passes. Pure functions of plain
 * records: uses the model, and knows no deployment file.
 */
@NullMarked
package org.scalims.global.placement;

import org.jspecify.annotations.NullMarked;
