package org.scalims.traffic.media;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sdp.Connection;
import javax.sdp.Media;
import javax.sdp.MediaDescription;
import javax.sdp.SdpException;
import javax.sdp.SdpFactory;
import javax.sdp.SessionDescription;
import org.scalims.common.model.Endpoint;

/**
 * An offer or an answer for one audio stream.
 *
 * @param codecs best first; those the generator cannot speak are left out
 */
public record Sdp(Endpoint media, List<Codec> codecs) {
  /** Empty unless the text has an audio stream at a port of a unicast IPv4 address. */
  public static Optional<Sdp> parse(String text) {
    try {
      SessionDescription session = SdpFactory.getInstance().createSessionDescription(text);
      for (Object stream : session.getMediaDescriptions(true)) {
        if (stream instanceof MediaDescription audio
            && audio.getMedia().getMediaType().equals("audio")) {
          return read(
              audio.getMedia(),
              audio.getConnection() != null ? audio.getConnection() : session.getConnection());
        }
      }
      return Optional.empty();
    } catch (SdpException | RuntimeException e) {
      // The parser meets some malformed lines with unchecked exceptions.
      return Optional.empty();
    }
  }

  private static Optional<Sdp> read(Media audio, Connection connection) throws SdpException {
    List<Codec> codecs = new ArrayList<>();
    for (Object format : audio.getMediaFormats(true)) {
      for (Codec codec : Codec.values()) {
        if (String.valueOf(codec.payloadType()).equals(format)) {
          codecs.add(codec);
        }
      }
    }
    return Endpoint.parse(connection.getAddress() + ":" + audio.getMediaPort())
        .filter(media -> media.address().unicast())
        .map(media -> new Sdp(media, List.copyOf(codecs)));
  }

  /** The first of its codecs that is also in {@code supported}. */
  public Optional<Codec> choose(List<Codec> supported) {
    return codecs.stream().filter(supported::contains).findFirst();
  }

  public String text() {
    List<String> lines = new ArrayList<>();
    lines.add("v=0");
    lines.add("o=- " + media.port() + " 1 IN IP4 " + media.address());
    lines.add("s=-");
    lines.add("c=IN IP4 " + media.address());
    lines.add("t=0 0");
    lines.add(
        codecs.stream()
            .map(codec -> " " + codec.payloadType())
            .collect(joining("", "m=audio " + media.port() + " RTP/AVP", "")));
    for (Codec codec : codecs) {
      lines.add("a=rtpmap:" + codec.payloadType() + " " + codec + "/" + Codec.SAMPLES_PER_SECOND);
    }
    lines.add("a=ptime:" + Sender.PACKET_TIME.toMillis());
    lines.add("a=sendrecv");
    return String.join("\r\n", lines) + "\r\n";
  }
}
