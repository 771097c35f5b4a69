package org.scalims.traffic.sip;

import java.time.Duration;
import java.util.ListIterator;
import java.util.Optional;
import java.util.function.Consumer;
import javax.sip.header.ContactHeader;
import javax.sip.message.Response;
import org.jspecify.annotations.Nullable;
import org.scalims.common.model.Endpoint;
import org.scalims.traffic.clock.Loop;

/** One subscriber, behind one P-CSCF, from its registration to its de-registration. */
public final class Phone {
  private static final int EXPIRES_SECONDS = 600;

  private record Expected(String caller, Consumer<Invitation> listener) {}

  private final UserAgent agent;
  private final String user;
  private final Endpoint proxy;
  private final String registrationId = Messages.token();
  private long sequence;
  private @Nullable Exchange lastRegister;
  private @Nullable Expected expected;
  private Loop.Alarm refresh = Loop.Alarm.NONE;
  private boolean leaving;

  Phone(UserAgent agent, String user, Endpoint proxy) {
    this.agent = agent;
    this.user = user;
    this.proxy = proxy;
  }

  public String user() {
    return user;
  }

  Endpoint proxy() {
    return proxy;
  }

  /** Registers, and from then on refreshes the binding halfway through its life. */
  public void register(Consumer<Outcome> onOutcome) {
    send(new Exchange(agent, onOutcome).onSuccess(this::keepFresh), EXPIRES_SECONDS);
  }

  /** Removes the binding. The phone is gone once the outcome is told. */
  public void unregister(Consumer<Outcome> onOutcome) {
    leaving = true;
    refresh.cancel();
    send(
        new Exchange(
            agent,
            outcome -> {
              discard();
              onOutcome.accept(outcome);
            }),
        0);
  }

  /** Goes without a word, as a phone that never registered may. */
  public void discard() {
    leaving = true;
    agent.forget(this);
  }

  private void send(Exchange exchange, int expiresSeconds) {
    sequence = 1 + (lastRegister == null ? sequence : lastRegister.sequence(sequence));
    lastRegister = exchange;
    exchange.start(() -> agent.messages().register(user, registrationId, sequence, expiresSeconds));
  }

  private void keepFresh(Response ok) {
    if (!leaving) {
      Duration halfLife = Duration.ofSeconds(Math.max(1, grantedSeconds(ok))).dividedBy(2);
      refresh = agent.loop().after(halfLife, () -> register(outcome -> {}));
    }
  }

  /** The response lists every binding of the subscriber; only this phone's own counts. */
  private int grantedSeconds(Response ok) {
    for (ListIterator<?> bindings = ok.getHeaders(ContactHeader.NAME); bindings.hasNext(); ) {
      if (bindings.next() instanceof ContactHeader binding
          && binding.getExpires() >= 0
          && agent.messages().contact(user).equals("<" + binding.getAddress().getURI() + ">")) {
        return binding.getExpires();
      }
    }
    return ok.getExpires() == null ? EXPIRES_SECONDS : ok.getExpires().getExpires();
  }

  /** Sends INVITE. An accepted outcome holds the answer. */
  public Leg dial(String callee, String offer, Consumer<Outcome> onOutcome, Runnable onHungUp) {
    Leg leg = new Leg(agent, onHungUp);
    leg.dial(() -> agent.messages().invite(user, callee, offer), onOutcome);
    return leg;
  }

  /** Takes one call from {@code caller}. To every other, the phone is unavailable. */
  public void expect(String caller, Consumer<Invitation> listener) {
    expected = new Expected(caller, listener);
  }

  Optional<Consumer<Invitation>> pickUp(String caller) {
    if (leaving || expected == null || !expected.caller().equals(caller)) {
      return Optional.empty();
    }
    Consumer<Invitation> listener = expected.listener();
    expected = null;
    return Optional.of(listener);
  }
}
