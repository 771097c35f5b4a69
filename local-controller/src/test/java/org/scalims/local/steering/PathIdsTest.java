package org.scalims.local.steering;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.scalims.common.model.ChainPath;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.local.tag.Tag;

class PathIdsTest {
  private static final Pair PAIR = new Pair(new SiteId(1), new SiteId(2));

  private static ChainPath path(int number) {
    return new ChainPath(
        PAIR, List.of(new SiteId(3 + number / 100), new SiteId(100 + number % 100)));
  }

  @Test
  void idIsReusedOnlyWhenNoFlowHoldsIt() {
    PathIds ids = new PathIds(path(0));
    List<Tag> held = new ArrayList<>(List.of(ids.acquire()));
    for (int number = 1; number < Tag.PATH_IDS; number++) {
      ids.save(path(number));
      ids.enterInterval();
      held.add(ids.acquire());
    }
    assertThat(held).doesNotHaveDuplicates();
    assertThat(ids.save(path(999))).isEmpty();

    ids.release(held.get(17));
    assertThat(ids.save(path(999))).contains(held.get(17));
    assertThat(ids.path(held.get(18))).isEqualTo(path(18));
  }
}
