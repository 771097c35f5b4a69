/** Internal. The thread that owns the state of users and calls. It uses nothing but the JDK. */
@NullMarked
package org.scalims.traffic.clock;

import org.jspecify.annotations.NullMarked;
