/**
 * A whole site's decisions: events and the time go in, commands come out. No socket, process,
 * thread or clock.
 */
@NullMarked
package org.scalims.local.site;

import org.jspecify.annotations.NullMarked;
