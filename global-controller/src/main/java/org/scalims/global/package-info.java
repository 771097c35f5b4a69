/**
 * The global controller's wiring: its thread, its clock and its links to the sites. It carries out
 * what {@code round} decides.
 */
@NullMarked
package org.scalims.global;

import org.jspecify.annotations.NullMarked;
