/**
 * The local controller: wires a site's logic to its switch, instances, proxies and peers, on one
 * event loop.
 */
@NullMarked
package org.scalims.local;

import org.jspecify.annotations.NullMarked;
