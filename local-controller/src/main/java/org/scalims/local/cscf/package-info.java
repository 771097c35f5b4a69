/**
 * The SIP control plane: what a Kamailio instance needs to start, what it reports, and the Redis
 * store of subscribers. An adapter: it uses {@code common}, files and Jedis, and decides nothing.
 */
@NullMarked
package org.scalims.local.cscf;

import org.jspecify.annotations.NullMarked;
