/** Typed messages between controllers: length-prefixed JSON over TCP, on Netty and Jackson. */
@NullMarked
package org.scalims.common.link;

import org.jspecify.annotations.NullMarked;
