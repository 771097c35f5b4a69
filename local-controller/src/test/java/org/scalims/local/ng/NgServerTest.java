package org.scalims.local.ng;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.channel.socket.DatagramPacket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.model.Ipv4;
import org.scalims.local.calls.CallRequest;
import org.scalims.local.sdp.Refusal;

class NgServerTest {
  private static final String SDP =
      "v=0\r\no=- 1 1 IN IP4 192.0.2.1\r\ns=caf\u00e9\r\nc=IN IP4 192.0.2.1\r\nm=audio 4000 RTP/AVP 0\r\n";
  private static final String OFFER =
      "d7:call-id1:c7:command5:offer8:from-tag1:a3:sdp" + SDP.length() + ":" + SDP;

  private final List<CallRequest> requests = new ArrayList<>();
  private final EmbeddedChannel channel =
      new EmbeddedChannel(
          new NgServer(
              Ipv4.of("198.18.1.2"),
              request -> {
                requests.add(request);
                return CompletableFuture.completedFuture(
                    request instanceof CallRequest.Offer offer
                        ? Optional.of(offer.sdp())
                        : Optional.empty());
              }));

  private JsonNode ask(String dictionary) throws Refusal {
    channel.writeInbound(
        new DatagramPacket(
            Unpooled.copiedBuffer("c1 " + dictionary, StandardCharsets.ISO_8859_1),
            Ipv4.LOOPBACK.withPort(1),
            Ipv4.LOOPBACK.withPort(2)));
    DatagramPacket packet = channel.readOutbound();
    String reply = packet.content().toString(StandardCharsets.ISO_8859_1);
    packet.release();
    assertThat(reply).startsWith("c1 ");
    return Bencode.decode(reply.substring(3));
  }

  @Test
  void pingGetsPong() throws Refusal {
    assertThat(ask("d7:command4:pinge").path("result").asText()).isEqualTo("pong");
  }

  @Test
  void repeatedRequestIsCarriedOutOnceAndItsBytesAreKept() throws Refusal {
    assertThat(List.of(ask(OFFER + "e"), ask(OFFER + "e")))
        .allMatch(reply -> reply.path("sdp").asText().equals(SDP));
    assertThat(requests).hasSize(1);
  }

  @Test
  void transcodeAndOriginOptionsAreHonoured() throws Refusal {
    assertThat(
            ask(OFFER
                    + "5:codecd9:transcodel4:PCMAee5:flagsl20:codec-transcode-pcmue7:replacel6:originee")
                .path("sdp")
                .asText())
        .contains("o=- 1 1 IN IP4 198.18.1.2");
    assertThat(((CallRequest.Offer) requests.get(0)).transcode()).containsExactly("PCMA", "PCMU");
  }

  @Test
  void optionThatCannotBeHonouredIsRefused() throws Refusal {
    assertThat(ask(OFFER + "3:ICE5:forcee").path("error-reason").asText())
        .isEqualTo("unsupported option: ICE \"force\"");
    assertThat(requests).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "le",
        "d7:command5:offere",
        "d7:command999999999999:x",
        "d7:command4:pong",
        "dllllllllllllllllll",
        "d1:allllllllllllllllll",
        "d7:command5:dancee"
      })
  void malformedRequestGetsAnError(String dictionary) throws Refusal {
    assertThat(ask(dictionary).path("result").asText()).isEqualTo("error");
  }

  @Property(tries = 300, seed = "3")
  void damagedOfferAlwaysGetsAReply(@ForAll Random random) throws Refusal {
    StringBuilder damaged = new StringBuilder(OFFER + "e");
    for (int i = 0; i <= random.nextInt(4); i++) {
      damaged.setCharAt(random.nextInt(damaged.length()), (char) random.nextInt(256));
    }
    assertThat(ask(damaged.toString()).path("result").asText()).isIn("ok", "error");
  }
}
