package org.scalims.local.sdp;

/** Why a request about a call cannot be met. The message goes back to the proxy that asked. */
public final class Refusal extends Exception {
  public Refusal(String reason) {
    super(reason, null, false, false);
  }
}
