package org.scalims.traffic.sip;

import java.util.function.Consumer;
import javax.sip.Dialog;
import javax.sip.InvalidArgumentException;
import javax.sip.SipException;
import javax.sip.message.Request;
import org.jspecify.annotations.Nullable;

/** One phone's end of a call. */
public final class Leg {
  private final UserAgent agent;
  private final Runnable onHungUp;
  private @Nullable Exchange invite;

  /** Set from the answer until a BYE in either direction. */
  private @Nullable Dialog dialog;

  private boolean abandoned;

  Leg(UserAgent agent, Runnable onHungUp) {
    this.agent = agent;
    this.onHungUp = onHungUp;
  }

  void dial(Exchange.Draft request, Consumer<Outcome> onOutcome) {
    Exchange exchange = new Exchange(agent, onOutcome);
    invite = exchange;
    exchange.onSuccess(ok -> answered(exchange)).start(request);
  }

  private void answered(Exchange exchange) {
    try {
      establish(exchange.acknowledge());
    } catch (SipException | InvalidArgumentException e) {
      UserAgent.LOG.debug("cannot acknowledge an answer", e);
    }
    if (abandoned) {
      abandon();
    }
  }

  void establish(Dialog confirmed) {
    dialog = confirmed;
    confirmed.setApplicationData(this);
  }

  /** The other end has sent BYE. */
  void hungUp() {
    dialog = null;
    onHungUp.run();
  }

  /** Sends BYE. */
  public void hangUp(Consumer<Outcome> onOutcome) {
    Dialog ending = dialog;
    dialog = null;
    new Exchange(agent, onOutcome).start(() -> bye(ending));
  }

  private static Request bye(@Nullable Dialog ending) throws SipException {
    if (ending == null) {
      throw new SipException("the call is not up");
    }
    return ending.createRequest(Request.BYE);
  }

  /** Ends the call in whatever state it is, even if its answer is still to come. */
  public void abandon() {
    abandoned = true;
    if (dialog != null) {
      hangUp(outcome -> {});
    } else if (invite != null) {
      invite.cancel();
    }
  }
}
