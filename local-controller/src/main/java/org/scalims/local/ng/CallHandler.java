package org.scalims.local.ng;

import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.scalims.local.calls.CallRequest;
import org.scalims.local.sdp.Sdp;

/** Carries out what proxies ask. */
public interface CallHandler {
  /** Completes, on the event loop, with the SDP to send back, or fails with a {@link Refusal}. */
  CompletableFuture<Optional<Sdp>> handle(CallRequest request);
}
