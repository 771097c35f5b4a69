package org.scalims.traffic.media;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;

class SdpTest {
  private static final Sdp OFFER =
      new Sdp(new Endpoint(Ipv4.LOOPBACK, 4000), List.of(Codec.PCMA, Codec.PCMU));

  @Test
  void readsWhatItWrites() {
    assertThat(Sdp.parse(OFFER.text())).contains(OFFER);
  }

  @Test
  void offerersOrderChoosesTheCodec() {
    assertThat(OFFER.choose(List.of(Codec.PCMU, Codec.PCMA))).contains(Codec.PCMA);
    assertThat(OFFER.choose(List.of(Codec.PCMU))).contains(Codec.PCMU);
  }

  @Test
  void streamsOwnAddressWinsAndUnknownCodecsAreSkipped() {
    String text = OFFER.text().replace("AVP 8 0", "AVP 9 0 101\r\nc=IN IP4 127.0.0.9");

    assertThat(Sdp.parse(text))
        .contains(new Sdp(new Endpoint(Ipv4.of("127.0.0.9"), 4000), List.of(Codec.PCMU)));
  }

  @ParameterizedTest
  @CsvSource({
    "audio 4000, audio 0",
    "audio 4000, audio many",
    "m=audio, m=video",
    "c=IN IP4 127.0.0.1, c=IN IP4 0.0.0.0",
    "c=IN IP4 127.0.0.1, c=IN IP4 relay.invalid",
    "c=IN IP4 127.0.0.1, i=no address"
  })
  void streamThatCannotBeSentToIsUnusable(String good, String bad) {
    assertThat(Sdp.parse(OFFER.text().replace(good, bad))).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "hello", "v=0\r\n"})
  void otherTextIsUnusable(String text) {
    assertThat(Sdp.parse(text)).isEmpty();
  }
}
