package org.scalims.traffic.sip;

import java.text.ParseException;
import java.util.Optional;
import javax.sip.InvalidArgumentException;
import javax.sip.ServerTransaction;
import javax.sip.SipException;
import javax.sip.message.Response;

/** An incoming call, to be answered or declined. */
public final class Invitation {
  private final UserAgent agent;
  private final String callee;
  private final ServerTransaction invite;

  Invitation(UserAgent agent, String callee, ServerTransaction invite) {
    this.agent = agent;
    this.callee = callee;
    this.invite = invite;
  }

  public String offer() {
    return Messages.body(invite.getRequest());
  }

  /** Sends 200 OK; empty if that can no longer be done. */
  public Optional<Leg> answer(String sdp, Runnable onHungUp) {
    try {
      invite.sendResponse(agent.messages().answer(invite.getRequest(), callee, sdp));
    } catch (SipException | InvalidArgumentException | ParseException e) {
      UserAgent.LOG.debug("cannot answer a call", e);
      return Optional.empty();
    }
    Leg leg = new Leg(agent, onHungUp);
    leg.establish(invite.getDialog());
    return Optional.of(leg);
  }

  /** Says that the offer is of no use. */
  public void decline() {
    UserAgent.respond(invite, Response.NOT_ACCEPTABLE_HERE);
  }
}
