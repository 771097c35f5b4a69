package org.scalims.local.steering;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.local.tag.Tag;

/**
 * The tags of one pair, issued by its entry site. An id keeps its meaning while it is current,
 * saved for the next interval, or held by a flow, however many intervals pass. No other site's
 * interval matters, since a tag names its path outright.
 */
final class PathIds {
  private final Pair pair;
  private final @Nullable ChainPath[] paths = new ChainPath[Tag.PATH_IDS];
  private final int[] flows = new int[Tag.PATH_IDS];
  private int current;
  private int saved;
  private int lastIssued;

  PathIds(ChainPath first) {
    pair = first.pair();
    paths[0] = first;
  }

  Tag current() {
    return new Tag(pair, current);
  }

  ChainPath path(Tag tag) {
    return Objects.requireNonNull(paths[tag.pathId()]);
  }

  /**
   * Saves a path for the next interval. With every id in use, the pair keeps its path and this is
   * empty.
   */
  Optional<Tag> save(ChainPath path) {
    saved = current;
    // Ids are issued in turn, so that a stray packet's tag is unlikely to have a new meaning.
    OptionalInt id =
        IntStream.range(0, Tag.PATH_IDS).filter(known -> path.equals(paths[known])).findFirst();
    if (id.isEmpty()) {
      id =
          IntStream.rangeClosed(1, Tag.PATH_IDS)
              .map(step -> (lastIssued + step) % Tag.PATH_IDS)
              .filter(free -> !inUse(free))
              .findFirst();
      if (id.isEmpty()) {
        return Optional.empty();
      }
      lastIssued = id.getAsInt();
      paths[lastIssued] = path;
    }
    saved = id.getAsInt();
    return Optional.of(new Tag(pair, saved));
  }

  void discardSaved() {
    saved = current;
  }

  void enterInterval() {
    current = saved;
  }

  /** The tag for a new flow, which holds it until {@link #release}. */
  Tag acquire() {
    flows[current]++;
    return current();
  }

  void release(Tag tag) {
    flows[tag.pathId()]--;
  }

  List<Tag> tagsInUse() {
    return IntStream.range(0, Tag.PATH_IDS)
        .filter(this::inUse)
        .mapToObj(id -> new Tag(pair, id))
        .toList();
  }

  private boolean inUse(int id) {
    return id == current || id == saved || flows[id] > 0;
  }
}
