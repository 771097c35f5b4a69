package org.scalims.traffic.sip;

import java.text.ParseException;
import java.util.function.Consumer;
import javax.sip.ClientTransaction;
import javax.sip.Dialog;
import javax.sip.InvalidArgumentException;
import javax.sip.SipException;
import javax.sip.TransactionState;
import javax.sip.header.CSeqHeader;
import javax.sip.message.Request;
import javax.sip.message.Response;
import org.jspecify.annotations.Nullable;
import org.scalims.traffic.clock.Loop;

/**
 * One request, repeated with credentials when challenged. It has exactly one outcome, which comes
 * within the site's time-out and never before {@link #start} has returned.
 */
final class Exchange {
  /** The first challenge, and one more for a stale nonce. */
  private static final int MAX_CHALLENGES = 2;

  /** Writes the request. */
  interface Draft {
    Request write() throws SipException, ParseException;
  }

  private final UserAgent agent;
  private final Consumer<Outcome> onOutcome;
  private Consumer<Response> onSuccess = response -> {};
  private @Nullable ClientTransaction transaction;
  private Loop.Alarm deadline = Loop.Alarm.NONE;
  private int challenges;
  private boolean over;

  Exchange(UserAgent agent, Consumer<Outcome> onOutcome) {
    this.agent = agent;
    this.onOutcome = onOutcome;
  }

  /** {@code listener} sees a 2xx response before the outcome is told, and also a late one. */
  Exchange onSuccess(Consumer<Response> listener) {
    onSuccess = listener;
    return this;
  }

  void start(Draft draft) {
    deadline = agent.loop().after(agent.timeout(), () -> fail("not answered"));
    try {
      send(agent.provider().getNewClientTransaction(draft.write()));
    } catch (SipException | ParseException e) {
      agent.loop().execute(() -> unsent(e));
    }
  }

  private void send(ClientTransaction next) throws SipException {
    transaction = next;
    next.setApplicationData(this);
    if (next.getRequest().getMethod().equals(Request.BYE) && next.getDialog() != null) {
      next.getDialog().sendRequest(next);
    } else {
      next.sendRequest();
    }
  }

  void receive(Response response, ClientTransaction answered) {
    int status = response.getStatusCode();
    if (status / 100 == 2) {
      onSuccess.accept(response);
      finish(new Outcome.Accepted(Messages.body(response)));
    } else if ((status == Response.UNAUTHORIZED || status == Response.PROXY_AUTHENTICATION_REQUIRED)
        && !over
        && challenges++ < MAX_CHALLENGES) {
      try {
        send(agent.withCredentials(response, answered));
      } catch (SipException e) {
        fail("met a challenge that cannot be answered");
      }
    } else if (status >= Response.MULTIPLE_CHOICES) {
      fail("refused with " + status);
    }
  }

  /** Acknowledges the 2xx response to an INVITE, and returns the dialog that it made. */
  Dialog acknowledge() throws SipException, InvalidArgumentException {
    if (transaction == null) {
      throw new SipException("no INVITE was sent");
    }
    Dialog dialog = transaction.getDialog();
    dialog.sendAck(dialog.createAck(sequence(0)));
    return dialog;
  }

  /** Cancels an INVITE, if the proxy has shown that it has it (RFC 3261, 9.1). */
  void cancel() {
    if (transaction != null && TransactionState.PROCEEDING.equals(transaction.getState())) {
      new Exchange(agent, outcome -> {}).start(transaction::createCancel);
    }
  }

  /** The CSeq of the last request sent, or {@code otherwise} if none was. */
  long sequence(long otherwise) {
    return transaction == null
        ? otherwise
        : ((CSeqHeader) transaction.getRequest().getHeader(CSeqHeader.NAME)).getSeqNumber();
  }

  private void unsent(Exception cause) {
    UserAgent.LOG.debug("cannot send a request", cause);
    fail("could not be sent");
  }

  private void fail(String why) {
    finish(new Outcome.Failed(why));
  }

  private void finish(Outcome outcome) {
    if (!over) {
      over = true;
      deadline.cancel();
      onOutcome.accept(outcome);
    }
  }
}
