package org.scalims.local.site;

import java.util.List;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;
import org.scalims.local.calls.CallRequest;
import org.scalims.local.sdp.Refusal;
import org.scalims.local.sdp.Sdp;

/** A call between two phones, signalled as their proxies would. */
final class TestCall {
  final Endpoint caller;
  final Endpoint callee;
  private final String id;
  private final World.Node callerSite;
  private final World.Node calleeSite;
  Sdp atCallee;
  Sdp atCaller;

  TestCall(int number, World.Node callerSite, World.Node calleeSite) {
    id = "call-" + number;
    caller = new Endpoint(Ipv4.of("198.19.0.1"), 4000 + 2 * number);
    callee = new Endpoint(Ipv4.of("198.19.0.2"), 4000 + 2 * number);
    this.callerSite = callerSite;
    this.calleeSite = calleeSite;
  }

  static Sdp sdp(Endpoint phone, String formats) throws Refusal {
    return Sdp.parse(
        "v=0\r\nc=IN IP4 "
            + phone.address()
            + "\r\nm=audio "
            + phone.port()
            + " RTP/AVP "
            + formats
            + "\r\n");
  }

  TestCall offer(Sdp sdp, String... transcode) throws Refusal {
    Sdp between = callerSite.request(new CallRequest.Offer(id, "a", sdp, List.of())).orElseThrow();
    atCallee =
        calleeSite
            .request(new CallRequest.Offer(id, "a", between, List.of(transcode)))
            .orElseThrow();
    return this;
  }

  TestCall answer(Sdp sdp) throws Refusal {
    Sdp between = calleeSite.request(new CallRequest.Answer(id, "a", sdp)).orElseThrow();
    atCaller = callerSite.request(new CallRequest.Answer(id, "a", between)).orElseThrow();
    return this;
  }

  TestCall connect() throws Refusal {
    return offer(sdp(caller, "0")).answer(sdp(callee, "0"));
  }

  void hangUp() throws Refusal {
    callerSite.request(new CallRequest.Delete(id));
    calleeSite.request(new CallRequest.Delete(id));
  }

  Endpoint callerSendsTo() {
    return atCaller.media().get(0).destination();
  }

  Endpoint calleeSendsTo() {
    return atCallee.media().get(0).destination();
  }
}
