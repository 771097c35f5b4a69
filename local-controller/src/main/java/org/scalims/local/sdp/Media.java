package org.scalims.local.sdp;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.scalims.common.model.Endpoint;

/**
 * One {@code m=} section.
 *
 * @param destination where its author wants the media; port 0 rejects the stream, and address
 *     0.0.0.0 holds it
 * @param lines those after the {@code m=} line
 */
public record Media(
    String kind, Endpoint destination, String protocol, List<String> formats, List<String> lines) {
  /** The static payload types of RFC 3551 that the transcoder converts between. */
  private static final Map<String, String> G711 = Map.of("0", "PCMU", "8", "PCMA");

  /** These name the phone's own addresses, by which media could go round the chain. */
  private static final Pattern OWN_ADDRESSES =
      Pattern.compile("a=(rtcp:|candidate:|remote-candidates:|end-of-candidates|ice-).*");

  public static boolean transcodable(String codec) {
    return G711.containsValue(codec);
  }

  public boolean rejected() {
    return destination.port() == 0;
  }

  public boolean onHold() {
    return destination.address().bits() == 0;
  }

  /**
   * The laws of G.711 that it lists. None if the stream is encrypted or not audio: it then passes
   * unchanged.
   */
  public List<String> laws() {
    return kind.equals("audio") && (protocol.equals("RTP/AVP") || protocol.equals("RTP/AVPF"))
        ? formats.stream().filter(G711::containsKey).map(G711::get).distinct().toList()
        : List.of();
  }

  /** The same stream, to be sent to a port of ours. */
  public Media anchoredAt(Endpoint ours) {
    return new Media(
        kind,
        onHold() ? new Endpoint(destination.address(), ours.port()) : ours,
        protocol,
        formats,
        withoutOwnAddresses(lines));
  }

  static List<String> withoutOwnAddresses(List<String> lines) {
    return lines.stream().filter(OWN_ADDRESSES.asMatchPredicate().negate()).toList();
  }

  /** An offer that also lists these laws, if it has one that they can be converted from. */
  public Media alsoOffering(List<String> wanted) {
    Media offer = this;
    for (String law : wanted) {
      if (!laws().isEmpty() && !offer.laws().contains(law)) {
        offer = offer.with(law, offer.formats.size());
      }
    }
    return offer;
  }

  /** An answer in which a law that the offerer does not know gives way to the one it does. */
  public Media limitedTo(List<String> offered) {
    Media answer = this;
    for (String law : laws()) {
      if (!offered.isEmpty() && !offered.contains(law)) {
        int place = answer.formats.indexOf(payloadType(law));
        answer = answer.without(law);
        answer = answer.laws().isEmpty() ? answer.with(offered.get(0), place) : answer;
      }
    }
    return answer;
  }

  private Media with(String law, int place) {
    List<String> moreFormats = new ArrayList<>(formats);
    moreFormats.add(place, payloadType(law));
    List<String> moreLines = new ArrayList<>(lines);
    moreLines.add("a=rtpmap:" + payloadType(law) + " " + law + "/8000");
    return new Media(kind, destination, protocol, moreFormats, moreLines);
  }

  private Media without(String law) {
    String type = payloadType(law);
    return new Media(
        kind,
        destination,
        protocol,
        formats.stream().filter(format -> !format.equals(type)).toList(),
        lines.stream()
            .filter(
                line ->
                    !line.startsWith("a=rtpmap:" + type + " ")
                        && !line.startsWith("a=fmtp:" + type + " "))
            .toList());
  }

  private static String payloadType(String law) {
    return G711.entrySet().stream()
        .filter(type -> type.getValue().equals(law))
        .findFirst()
        .orElseThrow()
        .getKey();
  }
}
