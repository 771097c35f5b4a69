package org.scalims.traffic.schedule;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Pairs users first come, first matched, whatever their sites. At most one is ever waiting. */
public final class Pairing<U> {
  /** The user who came second calls the one who was waiting. */
  public record Match<U>(U caller, U callee) {}

  private @Nullable U waiting;

  public Optional<Match<U>> offer(U user) {
    Optional<U> partner = withdraw();
    if (partner.isEmpty()) {
      waiting = user;
    }
    return partner.map(callee -> new Match<>(user, callee));
  }

  /** Takes away the user who is waiting. */
  public Optional<U> withdraw() {
    Optional<U> user = Optional.ofNullable(waiting);
    waiting = null;
    return user;
  }
}
