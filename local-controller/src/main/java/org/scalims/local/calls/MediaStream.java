package org.scalims.local.calls;

import java.util.List;

/** One {@code m=} line of a call, with a flow in each direction. */
record MediaStream(String callId, Leg caller, Leg callee) {
  Leg leg(boolean ofCaller) {
    return ofCaller ? caller : callee;
  }

  Leg opposite(Leg leg) {
    return leg.equals(caller) ? callee : caller;
  }

  List<Leg> legs() {
    return List.of(caller, callee);
  }

  Leg legAt(int port) {
    return caller.port() == port ? caller : callee;
  }
}
