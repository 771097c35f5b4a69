package org.scalims.local.ng;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.scalims.common.Text;
import org.scalims.local.calls.CallRequest;
import org.scalims.local.sdp.Media;
import org.scalims.local.sdp.Refusal;
import org.scalims.local.sdp.Sdp;

/**
 * One ng dictionary. An option that would change the media and cannot be honoured is refused, never
 * ignored.
 */
final class NgRequest {
  private static final int MAX_NAME_CHARS = 512;
  private static final String TRANSCODE_FLAG = "codec-transcode-";

  /** For each option, the values that ask for what is done anyway. */
  private static final Map<String, Set<String>> HONOURED =
      Map.ofEntries(
          Map.entry(
              "flags",
              Set.of(
                  "trust-address",
                  "symmetric",
                  "asymmetric",
                  "replace-origin",
                  "replace-session-connection")),
          Map.entry("replace", Set.of("origin", "session-connection")),
          Map.entry("ICE", Set.of("remove")),
          Map.entry("address-family", Set.of("IP4")),
          Map.entry("direction", Set.of()),
          Map.entry("transport-protocol", Set.of()),
          Map.entry("rtcp-mux", Set.of()),
          Map.entry("DTLS", Set.of()),
          Map.entry("SDES", Set.of()),
          Map.entry("media-address", Set.of()),
          Map.entry("record-call", Set.of("no", "off")),
          Map.entry("ptime", Set.of()),
          Map.entry("TOS", Set.of()));

  /** The protocol lets a key or a flag have spaces for hyphens. */
  private final Map<String, JsonNode> fields = new HashMap<>();

  NgRequest(String bencoded) throws Refusal {
    JsonNode dictionary = Bencode.decode(bencoded);
    if (!dictionary.isObject()) {
      throw new Refusal("the request is not a dictionary");
    }
    dictionary
        .properties()
        .forEach(field -> fields.put(field.getKey().replace(' ', '-'), field.getValue()));
  }

  boolean isPing() throws Refusal {
    return name("command").equals("ping");
  }

  CallRequest toCallRequest() throws Refusal {
    return switch (name("command")) {
      case "offer" -> new CallRequest.Offer(name("call-id"), name("from-tag"), sdp(), transcode());
      case "answer" -> new CallRequest.Answer(name("call-id"), name("from-tag"), sdp());
      case "delete" -> new CallRequest.Delete(name("call-id"));
      default -> throw new Refusal("Unrecognized command " + Text.quote(name("command")));
    };
  }

  boolean replacesOrigin() {
    return words(fields.get("replace")).contains("origin")
        || words(fields.get("flags")).contains("replace-origin");
  }

  private Sdp sdp() throws Refusal {
    for (Map.Entry<String, Set<String>> option : HONOURED.entrySet()) {
      for (String value : words(fields.get(option.getKey()))) {
        if (!option.getValue().contains(value) && !value.startsWith(TRANSCODE_FLAG)) {
          throw unsupported(option.getKey(), value);
        }
      }
    }
    return Sdp.parse(text("sdp"));
  }

  private List<String> transcode() throws Refusal {
    List<String> codecs = new ArrayList<>();
    for (Map.Entry<String, JsonNode> option :
        fields.getOrDefault("codec", MissingNode.getInstance()).properties()) {
      if (!option.getKey().equals("transcode")) {
        throw unsupported("codec", option.getKey());
      }
      codecs.addAll(words(option.getValue()));
    }
    words(fields.get("flags")).stream()
        .filter(flag -> flag.startsWith(TRANSCODE_FLAG))
        .forEach(flag -> codecs.add(flag.substring(TRANSCODE_FLAG.length())));
    codecs.replaceAll(codec -> codec.toUpperCase(Locale.ROOT));
    for (String codec : codecs) {
      if (!Media.transcodable(codec)) {
        throw unsupported("transcode", codec);
      }
    }
    return codecs;
  }

  private static Refusal unsupported(String option, String value) {
    return new Refusal("unsupported option: " + option + " " + Text.quote(value));
  }

  private static List<String> words(@Nullable JsonNode value) {
    if (value == null) {
      return List.of();
    }
    return (value.isArray() ? value.valueStream() : Stream.of(value))
        .map(word -> word.asText().replace(' ', '-'))
        .toList();
  }

  private String text(String key) throws Refusal {
    JsonNode value = fields.get(key);
    if (value == null || value.asText().isEmpty()) {
      throw new Refusal("the request has no " + key);
    }
    return value.asText();
  }

  private String name(String key) throws Refusal {
    if (text(key).length() > MAX_NAME_CHARS) {
      throw new Refusal("the " + key + " is longer than " + MAX_NAME_CHARS + " bytes");
    }
    return text(key);
  }
}
