package org.scalims.local.sdp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;

class SdpTest {
  private static final Ipv4 SITE = Ipv4.of("198.18.1.2");

  private static String anchored(String text) throws Refusal {
    Sdp sdp = Sdp.parse(text);
    return sdp.with(
            sdp.media().stream()
                .map(
                    media -> media.rejected() ? media : media.anchoredAt(new Endpoint(SITE, 20000)))
                .toList())
        .text();
  }

  @Test
  void anchoringChangesAddressesAndPortsAndKeepsTheRest() throws Refusal {
    assertThat(
            anchored(
                """
        v=0
        o=- 1 1 IN IP4 192.0.2.1
        c=IN IP4 192.0.2.1
        a=ice-ufrag:x
        m=audio 4000 RTP/SAVP 0
        a=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:key
        a=rtcp:4001
        m=video 0 RTP/AVP 31
        m=image 4002 udptl t38
        c=IN IP4 192.0.2.7"""))
        .isEqualTo(
            """
        v=0
        o=- 1 1 IN IP4 192.0.2.1
        c=IN IP4 198.18.1.2
        m=audio 20000 RTP/SAVP 0
        a=crypto:1 AES_CM_128_HMAC_SHA1_80 inline:key
        m=video 0 RTP/AVP 31
        m=image 20000 udptl t38
        c=IN IP4 198.18.1.2
        """
                .replace("\n", "\r\n"));
  }

  @Test
  void encryptedAudioIsNeverOfferedForTranscoding() throws Refusal {
    Media media = Sdp.parse("v=0\nc=IN IP4 192.0.2.1\nm=audio 4000 RTP/SAVP 0").media().get(0);
    assertThat(media.alsoOffering(List.of("PCMA"))).isEqualTo(media);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      hello | the SDP does not begin with v=0
      v=0;m=audio 4000 RTP/AVP 0 | the SDP has a stream without a c= line
      v=0;c=IN IP6 ::1;m=audio 4000 RTP/AVP 0 | the SDP's address is not an IPv4 address: "c=IN IP6 ::1"
      v=0;c=IN IP4 192.0.2.1;m=audio 70000 RTP/AVP 0 | the SDP has a bad media line: "m=audio 70000 RTP/AVP 0"
      """)
  void badSdpIsRefusedWithItsCause(String lines, String reason) {
    assertThatThrownBy(() -> Sdp.parse(lines.replace(';', '\n')))
        .isInstanceOf(Refusal.class)
        .hasMessage(reason);
  }
}
