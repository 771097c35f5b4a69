/**
 * Internal. Sends RTP and measures it at the receiving end, on one Netty thread. It knows no SIP.
 */
@NullMarked
package org.scalims.traffic.media;

import org.jspecify.annotations.NullMarked;
