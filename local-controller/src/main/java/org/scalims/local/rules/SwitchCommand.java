package org.scalims.local.rules;

import java.util.List;

/** What to tell the switch. It carries these out in order. */
public sealed interface SwitchCommand {
  /** Adds a rule, or replaces the one with the same match. */
  record Add(Rule rule) implements SwitchCommand {}

  record Delete(long cookie) implements SwitchCommand {}

  /** Does to a missed packet what its rule would have done. */
  record Forward(Miss packet, List<Action> actions) implements SwitchCommand {}
}
