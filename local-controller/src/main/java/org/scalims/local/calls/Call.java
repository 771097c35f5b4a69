package org.scalims.local.calls;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.scalims.common.model.SiteId;

/** A call that this site anchors. */
final class Call {
  private final String callerTag;
  private final Map<Integer, MediaStream> streamOfLine = new TreeMap<>();

  Call(String callerTag) {
    this.callerTag = callerTag;
  }

  /** The caller, here, is whoever made the first offer. */
  boolean isCaller(String tag) {
    return callerTag.equals(tag);
  }

  Optional<MediaStream> stream(int line) {
    return Optional.ofNullable(streamOfLine.get(line));
  }

  void add(int line, MediaStream stream) {
    streamOfLine.put(line, stream);
  }

  Collection<MediaStream> streams() {
    return streamOfLine.values();
  }

  boolean beganHere() {
    return streams().stream().anyMatch(stream -> stream.caller().phone().isPresent());
  }

  /** The site of the callee's phone, once that is known. */
  Optional<SiteId> calleeSite(SiteId self) {
    return streams().stream()
        .map(MediaStream::callee)
        .filter(leg -> leg.location().isPresent())
        .findFirst()
        .map(leg -> leg.remote().map(Location.Remote::site).orElse(self));
  }
}
