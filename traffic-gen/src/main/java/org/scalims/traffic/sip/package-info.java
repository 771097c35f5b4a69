/**
 * Internal. SIP phones on JAIN-SIP, whose types stay in this package. It may use {@code clock}, and
 * treats SDP as text.
 */
@NullMarked
package org.scalims.traffic.sip;

import org.jspecify.annotations.NullMarked;
