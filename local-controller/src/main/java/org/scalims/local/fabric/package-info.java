/** Sets up a site's switch: its namespace, its link to the host, its ports and tunnels. */
@NullMarked
package org.scalims.local.fabric;

import org.jspecify.annotations.NullMarked;
