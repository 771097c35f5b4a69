package org.scalims.local.site;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.model.SiteId;
import org.scalims.common.protocol.GlobalMessage;
import org.scalims.common.protocol.SiteMessage;
import org.scalims.local.pool.Fleet;
import org.scalims.local.steering.Entries;

/**
 * A site's part in rounds. Without the global controller it keeps its paths, scales reactively, and
 * counts intervals itself.
 */
final class RoundFollower {
  private final Deployment deployment;
  private final SiteId self;
  private final Fleet fleet;
  private final Entries entries;
  private final Consumer<SiteMessage> replies;
  private Instant frozenUntil = Instant.MIN;
  private OptionalLong savedRound = OptionalLong.empty();
  private Instant intervalEndsBy;

  RoundFollower(
      Instant now,
      Deployment deployment,
      SiteId self,
      Fleet fleet,
      Entries entries,
      Consumer<SiteMessage> replies) {
    this.deployment = deployment;
    this.self = self;
    this.fleet = fleet;
    this.entries = entries;
    this.replies = replies;
    intervalEndsBy = patience(now);
  }

  private Instant patience(Instant now) {
    return now.plus(deployment.scaling().interval().multipliedBy(3).dividedBy(2));
  }

  void received(Instant now, GlobalMessage message) {
    if (message instanceof GlobalMessage.Freeze freeze) {
      frozenUntil =
          now.plus(Collections.min(List.of(freeze.atMost(), deployment.scaling().interval())));
      savedRound = OptionalLong.empty();
      replies.accept(
          new SiteMessage.Provision(
              self, freeze.round(), fleet.provisioned(), entries.currentPaths(), List.of()));
    } else if (message instanceof GlobalMessage.Decision decision) {
      fleet.scaleTo(now, decision.instances(), "planned in round " + decision.round());
      entries.savePaths(
          decision.paths().stream()
              .filter(path -> path.pair().entry().equals(self) && deployment.allows(path))
              .toList());
      savedRound = OptionalLong.of(decision.round());
      replies.accept(new SiteMessage.Accepted(self, decision.round()));
    } else {
      if (savedRound.equals(OptionalLong.of(message.round()))) {
        entries.enterInterval();
      }
      fleet.nextInterval();
      frozenUntil = Instant.MIN;
      intervalEndsBy = patience(now);
    }
  }

  void tick(Instant now) {
    if (!now.isBefore(intervalEndsBy)) {
      fleet.nextInterval();
      intervalEndsBy = intervalEndsBy.plus(deployment.scaling().interval());
    }
    if (deployment.scaling().reactive() && !now.isBefore(frozenUntil)) {
      fleet.react(now);
    }
    fleet.reconcile(now);
  }
}
