package org.scalims.simulator.engine;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.scalims.common.deployment.Deployment;
import org.scalims.common.model.Pair;
import org.scalims.common.model.SiteId;
import org.scalims.local.scaling.SiteScaler;

/**
 * Signals each call as two P-CSCFs would: to the caller's site, over the WAN to the callee's, and
 * back.
 */
final class Switchboard {

  private final Deployment deployment;
  private final Wan wan;
  private final Timeline timeline;
  private final Function<SiteId, VirtualSite> sites;
  private final Books books;
  private final Map<Long, List<Flow>> talking = new LinkedHashMap<>();
  private long answered;

  Switchboard(
      Deployment deployment,
      Wan wan,
      Timeline timeline,
      Function<SiteId, VirtualSite> sites,
      Books books) {
    this.deployment = deployment;
    this.wan = wan;
    this.timeline = timeline;
    this.sites = sites;
    this.books = books;
  }

  void offer(Call call) {
    books.offered(call);
    signal(call);
    SiteScaler caller = sites.apply(call.caller()).scaler();
    if (!caller.admits(Optional.empty())) {
      books.refused(call);
      return;
    }
    caller.offerPending(timeline.now());
    timeline.after(wan.millis(call.caller(), call.callee()), () -> ring(call, caller));
  }

  private void ring(Call call, SiteScaler caller) {
    if (!call.callee().equals(call.caller())
        && !sites.apply(call.callee()).scaler().admits(Optional.of(call.caller()))) {
      books.refused(call);
      caller.offerSettled(timeline.now());
      return;
    }
    List<Flow> flows = new ArrayList<>(2);
    long number = answered++;
    talking.put(number, flows);
    flows.add(new Flow(timeline, deployment, sites, new Pair(call.callee(), call.caller())));
    timeline.after(
        wan.millis(call.callee(), call.caller()),
        () -> {
          caller.offerSettled(timeline.now());
          flows.add(new Flow(timeline, deployment, sites, new Pair(call.caller(), call.callee())));
          timeline.after(
              call.lengthMillis(),
              () -> {
                signal(call);
                talking.remove(number);
                flows.forEach(flow -> flow.end(timeline.millis(), books));
              });
        });
  }

  /** Both users register and one sends INVITE; or one sends BYE and both leave. */
  private void signal(Call call) {
    sites.apply(call.caller()).addTransactionsWith(call.callee(), 1);
    sites.apply(call.caller()).addTransactionsWith(call.caller(), 1);
    sites.apply(call.callee()).addTransactionsWith(call.callee(), 1);
  }

  /** Books the calls that are still up. */
  void close() {
    talking.values().stream()
        .flatMap(List::stream)
        .forEach(flow -> flow.end(timeline.millis(), books));
  }
}
