/**
 * What a planner or forecaster in a jar is written against; see docs/plugins.md. This is the only
 * public package of ScalIMS. It uses the JDK alone.
 */
@NullMarked
package org.scalims.plugin;

import org.jspecify.annotations.NullMarked;
