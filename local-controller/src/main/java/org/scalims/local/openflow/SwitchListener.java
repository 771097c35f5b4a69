package org.scalims.local.openflow;

import java.util.Map;
import java.util.Set;
import org.scalims.local.rules.Miss;

/** The events of a switch, heard on the event loop. */
public interface SwitchListener {
  /** The switch takes commands from now on. It holds the rules that have these cookies. */
  void connected(Set<Long> cookies);

  void disconnected();

  void missed(Miss packet);

  /** Answers {@link SwitchConnection#requestCounts}. */
  void counted(Map<Long, Long> packetsByCookie);
}
