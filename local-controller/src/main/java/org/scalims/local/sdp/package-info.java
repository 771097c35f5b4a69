/**
 * Reads and rewrites session descriptions (RFC 8866), keeping every line that anchoring does not
 * need to change.
 */
@NullMarked
package org.scalims.local.sdp;

import org.jspecify.annotations.NullMarked;
