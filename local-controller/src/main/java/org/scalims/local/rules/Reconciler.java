package org.scalims.local.rules;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Makes the switch hold the wanted rules. While connected, it holds exactly {@code wanted} once the
 * commands given so far are carried out. On connecting, only the difference is sent: no table is
 * wiped.
 */
final class Reconciler {
  private final Map<Match, Rule> wanted = new LinkedHashMap<>();
  private final Consumer<SwitchCommand> commands;
  private boolean connected;

  Reconciler(Consumer<SwitchCommand> commands) {
    this.commands = commands;
  }

  Optional<Rule> find(Match match) {
    return Optional.ofNullable(wanted.get(match));
  }

  void put(Rule rule) {
    if (!rule.equals(wanted.put(rule.match(), rule)) && connected) {
      commands.accept(new SwitchCommand.Add(rule));
    }
  }

  void remove(Match match) {
    Rule removed = wanted.remove(match);
    if (removed != null && connected) {
      commands.accept(new SwitchCommand.Delete(removed.cookie()));
    }
  }

  /** Adds before it deletes, so that a rule which only changed is never absent. */
  void connected(Set<Long> installedCookies) {
    connected = true;
    Set<Long> stale = new TreeSet<>(installedCookies);
    for (Rule rule : wanted.values()) {
      if (!stale.remove(rule.cookie())) {
        commands.accept(new SwitchCommand.Add(rule));
      }
    }
    stale.forEach(cookie -> commands.accept(new SwitchCommand.Delete(cookie)));
  }

  void disconnected() {
    connected = false;
  }

  boolean isConnected() {
    return connected;
  }
}
