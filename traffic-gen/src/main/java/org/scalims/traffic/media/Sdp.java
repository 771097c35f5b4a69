package org.scalims.traffic.media;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.scalims.common.model.Endpoint;

/**
 * An offer or an answer for one audio stream.
 *
 * @param codecs best first; those the generator cannot speak are left out
 */
public record Sdp(Endpoint media, List<Codec> codecs) {
  // Only two lines matter, and JAIN's SDP parser prints a stack trace for each one it dislikes.
  private static final Pattern STREAM_START = Pattern.compile("(?m)^(?=m=)");
  private static final Pattern AUDIO = Pattern.compile("m=audio (\\d+) RTP/AVP (.*)");
  private static final Pattern CONNECTION = Pattern.compile("(?m)^c=IN IP\\d (\\S+)");

  /** Empty unless the text has an audio stream at a port of a unicast IPv4 address. */
  public static Optional<Sdp> parse(String text) {
    String[] sections = STREAM_START.split(text, -1);
    for (String section : sections) {
      Matcher audio = AUDIO.matcher(section);
      if (audio.lookingAt()) {
        return address(section)
            .or(() -> address(sections[0]))
            .flatMap(address -> Endpoint.parse(address + ":" + audio.group(1)))
            .filter(media -> media.address().unicast())
            .map(media -> new Sdp(media, codecs(audio.group(2))));
      }
    }
    return Optional.empty();
  }

  private static Optional<String> address(String section) {
    return CONNECTION.matcher(section).results().map(line -> line.group(1)).findFirst();
  }

  private static List<Codec> codecs(String payloadTypes) {
    return Stream.of(payloadTypes.split(" ", -1))
        .flatMap(
            type ->
                Stream.of(Codec.values())
                    .filter(codec -> String.valueOf(codec.payloadType()).equals(type)))
        .toList();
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
