package org.scalims.traffic.sip;

/** How a request ended. */
public sealed interface Outcome {
  /** A 2xx response, with its body or "". */
  record Accepted(String body) implements Outcome {}

  /** Anything else; {@code why} completes "the request ...", as in "refused with 503". */
  record Failed(String why) implements Outcome {}
}
