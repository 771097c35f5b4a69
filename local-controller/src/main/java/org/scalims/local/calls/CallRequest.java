package org.scalims.local.calls;

import java.util.List;
import org.scalims.local.sdp.Sdp;

/** What a SIP proxy asks of its site. */
public sealed interface CallRequest {
  String callId();

  /** {@code transcode} lists codecs to offer beside the phone's own. */
  record Offer(String callId, String fromTag, Sdp sdp, List<String> transcode)
      implements CallRequest {}

  /** {@code fromTag} is that of the offer. */
  record Answer(String callId, String fromTag, Sdp sdp) implements CallRequest {}

  record Delete(String callId) implements CallRequest {}
}
