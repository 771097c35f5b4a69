package org.scalims.local.sdp;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.scalims.common.Text;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.Ipv4;

/**
 * A session description.
 *
 * @param session the lines before the first {@code m=}
 */
public record Sdp(List<String> session, List<Media> media) {
  private static final int MAX_STREAMS = 16;
  private static final Pattern MEDIA_LINE = Pattern.compile("m=(\\S+) +(\\d{1,5}) +(\\S+)(.*)");
  private static final Pattern CONNECTION = Pattern.compile("c=IN +IP4 +(\\S+) *");
  private static final Pattern ORIGIN = Pattern.compile("(?s)^(o=.* IN) IP[46] \\S+ *");
  private static final Ipv4 NOWHERE = new Ipv4(0);

  public static Sdp parse(String text) throws Refusal {
    List<List<String>> sections = new ArrayList<>(List.of(new ArrayList<>()));
    for (String line : text.lines().filter(line -> !line.isBlank()).toList()) {
      if (line.startsWith("m=")) {
        sections.add(new ArrayList<>());
      }
      sections.get(sections.size() - 1).add(line);
    }
    List<String> session = sections.get(0);
    if (session.isEmpty() || !session.get(0).strip().equals("v=0")) {
      throw new Refusal("the SDP does not begin with v=0");
    }
    if (sections.size() > MAX_STREAMS + 1) {
      throw new Refusal("the SDP has more than " + MAX_STREAMS + " streams");
    }
    List<Media> media = new ArrayList<>();
    for (List<String> section : sections.subList(1, sections.size())) {
      media.add(parseMedia(section, session));
    }
    return new Sdp(session, media);
  }

  private static Media parseMedia(List<String> section, List<String> session) throws Refusal {
    Matcher fields = MEDIA_LINE.matcher(section.get(0));
    if (!fields.matches() || Integer.parseInt(fields.group(2)) > 65535) {
      throw new Refusal("the SDP has a bad media line: " + Text.quote(section.get(0)));
    }
    int port = Integer.parseInt(fields.group(2));
    return new Media(
        fields.group(1),
        new Endpoint(port == 0 ? NOWHERE : address(section, session), port),
        fields.group(3),
        Stream.of(fields.group(4).split(" ", -1)).filter(format -> !format.isEmpty()).toList(),
        section.subList(1, section.size()));
  }

  private static Ipv4 address(List<String> section, List<String> session) throws Refusal {
    String line =
        Stream.concat(section.stream(), session.stream())
            .filter(Sdp::isConnection)
            .findFirst()
            .orElseThrow(() -> new Refusal("the SDP has a stream without a c= line"));
    return Optional.of(CONNECTION.matcher(line))
        .filter(Matcher::matches)
        .flatMap(fields -> Ipv4.parse(fields.group(1)))
        .orElseThrow(
            () -> new Refusal("the SDP's address is not an IPv4 address: " + Text.quote(line)));
  }

  private static boolean isConnection(String line) {
    return line.startsWith("c=");
  }

  /** The description with other streams, which have been anchored. */
  public Sdp with(List<Media> anchored) {
    return new Sdp(Media.withoutOwnAddresses(session), anchored);
  }

  public Sdp withOrigin(Ipv4 address) {
    return new Sdp(
        session.stream()
            .map(line -> ORIGIN.matcher(line).replaceFirst("$1 IP4 " + address))
            .toList(),
        media);
  }

  /** The text, with each {@code c=} line giving the destination of the streams that it covers. */
  public String text() {
    List<String> lines = new ArrayList<>();
    List<Media> live = media.stream().filter(stream -> !stream.rejected()).toList();
    Optional<Media> covered =
        Stream.concat(
                live.stream()
                    .filter(stream -> stream.lines().stream().noneMatch(Sdp::isConnection)),
                live.stream())
            .findFirst();
    session.forEach(line -> lines.add(covered.map(stream -> redirect(line, stream)).orElse(line)));
    for (Media stream : media) {
      lines.add(
          ("m="
                  + stream.kind()
                  + " "
                  + stream.destination().port()
                  + " "
                  + stream.protocol()
                  + " "
                  + String.join(" ", stream.formats()))
              .strip());
      stream.lines().forEach(line -> lines.add(stream.rejected() ? line : redirect(line, stream)));
    }
    return String.join("\r\n", lines) + "\r\n";
  }

  private static String redirect(String line, Media stream) {
    return isConnection(line) ? "c=IN IP4 " + stream.destination().address() : line;
  }
}
