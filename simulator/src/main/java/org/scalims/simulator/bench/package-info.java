/**
 * Internal. The fixed experiments behind {@code scalims bench scaling} and {@code scalims bench
 * thesis}.
 */
@NullMarked
package org.scalims.simulator.bench;

import org.jspecify.annotations.NullMarked;
