package org.scalims.local.site;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;
import org.scalims.local.calls.CallRequest;
import org.scalims.local.pool.InstanceCommand;
import org.scalims.local.sdp.Refusal;
import org.scalims.local.sdp.Sdp;
import org.scalims.local.tag.FlowId;

class AnchoringTest {
  private final World world = new World("ports: {media: 20000-20007}");

  private static Set<List<String>> codecsSetOnTranscoder(World.Node site) {
    Map<FlowId, List<String>> latest = new HashMap<>();
    for (InstanceCommand command : site.instanceCommands) {
      if (command instanceof InstanceCommand.Configure set
          && set.instance().function().name().equals("transcoder")) {
        latest.put(set.flow(), set.codecs());
      }
    }
    return Set.copyOf(latest.values());
  }

  @Test
  void eachPhoneIsAnsweredInItsOwnLawAndItsFlowConvertedToIt() throws Refusal {
    TestCall call = new TestCall(1, world.tokyo, world.london);
    call.offer(TestCall.sdp(call.caller, "0 101"), "PCMU", "PCMA")
        .answer(TestCall.sdp(call.callee, "8 101"));
    assertThat(call.atCallee.media().get(0).formats()).containsExactly("0", "101", "8");
    assertThat(call.atCaller.media().get(0).formats()).containsExactly("0", "101");
    assertThat(codecsSetOnTranscoder(world.tokyo)).containsExactly(List.of("PCMA"));
    assertThat(codecsSetOnTranscoder(world.london)).containsExactly(List.of("PCMU"));
  }

  @Test
  void codecsAddedInTheCallersSiteAreNotTakenForTheCallersOwn() throws Refusal {
    TestCall call = new TestCall(1, world.tokyo, world.london);
    Sdp offer =
        world
            .tokyo
            .request(
                new CallRequest.Offer("c", "a", TestCall.sdp(call.caller, "0"), List.of("PCMA")))
            .orElseThrow();
    world.london.request(new CallRequest.Offer("c", "a", offer, List.of()));
    Sdp answer =
        world
            .london
            .request(new CallRequest.Answer("c", "a", TestCall.sdp(call.callee, "8")))
            .orElseThrow();
    world.tokyo.request(new CallRequest.Answer("c", "a", answer));
    world.runSeconds(1);
    assertThat(codecsSetOnTranscoder(world.london)).containsExactly(List.of("PCMU"));
  }

  @Test
  void secondOfferMovesThePhoneAndKeepsThePorts() throws Refusal {
    TestCall call = new TestCall(1, world.tokyo, world.london).connect();
    Endpoint before = call.calleeSendsTo();
    Endpoint moved = new Endpoint(Ipv4.of("198.19.0.9"), 7000);
    call.offer(TestCall.sdp(moved, "0"));
    world.talk(before, 0, 1, Duration.ZERO);
    world.runSeconds(1);
    assertThat(call.calleeSendsTo()).isEqualTo(before);
    assertThat(world.heard).containsOnlyKeys(moved);
  }

  @Test
  void heldCallKeepsItsRules() throws Refusal {
    TestCall call = new TestCall(1, world.tokyo, world.london).connect();
    Endpoint before = call.calleeSendsTo();
    call.offer(TestCall.sdp(new Endpoint(new Ipv4(0), 4002), "0"));
    assertThat(call.calleeSendsTo().address()).hasToString("0.0.0.0");
    world.runSeconds(600);
    world.talk(before, 0, 1, Duration.ZERO);
    world.runSeconds(1);
    assertThat(world.numbersHeardAt(call.caller)).containsExactly(0);
  }

  @Test
  void siteOutOfPortsRefusesUntilUnansweredOffersExpire() throws Refusal {
    for (int number = 1; number <= 2; number++) {
      TestCall ringing = new TestCall(number, world.tokyo, world.tokyo);
      ringing.offer(TestCall.sdp(ringing.caller, "0"));
    }
    TestCall third = new TestCall(3, world.tokyo, world.tokyo);
    assertThatThrownBy(third::connect).hasMessage("Parallel session limit reached");
    world.runSeconds(310);
    assertThat(third.connect().callerSendsTo().port()).isBetween(20000, 20006);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "127.0.0.1:6390",
        "169.254.77.1:53",
        "224.0.0.5:4000",
        "198.18.1.2:5060",
        "198.18.5.2:4789"
      })
  void mediaIsNotAimedAtTheServiceItself(String target) {
    assertThatThrownBy(
            () ->
                new TestCall(1, world.tokyo, world.london)
                    .offer(TestCall.sdp(Endpoint.parse(target).orElseThrow(), "0")))
        .hasMessage("media cannot be sent to " + target);
  }

  @Test
  void answerWithoutAnOfferIsRefusedButADeleteIsNot() throws Refusal {
    TestCall call = new TestCall(1, world.tokyo, world.london);
    assertThatThrownBy(() -> call.answer(TestCall.sdp(call.callee, "0")))
        .hasMessage("Unknown call-id");
    assertThat(world.tokyo.request(new CallRequest.Delete("never offered"))).isEmpty();
  }

  @Test
  void offerIsRefusedWhileTheSwitchIsAway() {
    world.tokyo.act(SiteLogic::switchDisconnected);
    assertThatThrownBy(new TestCall(1, world.tokyo, world.london)::connect)
        .hasMessage("the switch is not connected");
  }
}
