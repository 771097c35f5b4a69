/**
 * Opens the planner and the forecasters that a deployment names. One from a jar or a program is
 * kept at arm's length: its answers are timed and checked, and the built-in one stands in for it.
 */
@NullMarked
package org.scalims.global.plugin;

import org.jspecify.annotations.NullMarked;
