package org.scalims.common.yaml;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.scalims.common.Failure;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.common.ScalarStyle;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * Turns JSON into a {@link Value}. The YAML parser could nearly do so, but takes seconds over the
 * megabytes that programs write, and refuses their tabs and exponents.
 */
public final class JsonFile {
  private static final int MAX_BYTES = 32 << 20;
  private static final int MAX_DECIMALS = 18;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .build();

  private JsonFile() {}

  public static Value read(Path file) {
    return parse(file.toString(), YamlFile.text(file, MAX_BYTES));
  }

  /** Parses text; errors cite {@code source} as the file. */
  public static Value parse(String source, String text) {
    try (JsonParser json = FACTORY.createParser(text)) {
      if (json.nextToken() == null) {
        throw new Failure(source + ": the file is empty");
      }
      Node root = node(json);
      if (json.nextToken() != null) {
        throw new JsonParseException(json, "there is more after the end");
      }
      return new Value(source, "", root);
    } catch (JsonProcessingException e) {
      String line = e.getLocation() == null ? "" : ":" + e.getLocation().getLineNr();
      throw new Failure(
          source
              + line
              + ": not valid JSON: "
              + e.getOriginalMessage()
                  .replaceFirst("(?s) \\((start marker|for \\w+ starting) at .*", ""),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The parser bounds the depth. */
  private static Node node(JsonParser json) throws IOException {
    Optional<Mark> mark =
        Optional.of(new Mark("", 0, json.currentTokenLocation().getLineNr() - 1, 0, new int[0], 0));
    if (json.isExpectedStartObjectToken()) {
      List<NodeTuple> entries = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_OBJECT) {
        Node key = node(json);
        json.nextToken();
        entries.add(new NodeTuple(key, node(json)));
      }
      return new MappingNode(Tag.MAP, true, entries, FlowStyle.FLOW, mark, mark);
    } else if (json.isExpectedStartArrayToken()) {
      List<Node> items = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        items.add(node(json));
      }
      return new SequenceNode(Tag.SEQ, true, items, FlowStyle.FLOW, mark, mark);
    }
    return new ScalarNode(
        json.hasToken(JsonToken.VALUE_NULL) ? Tag.NULL : Tag.STR,
        true,
        scalar(json),
        ScalarStyle.PLAIN,
        mark,
        mark);
  }

  private static String scalar(JsonParser json) throws IOException {
    return json.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && Double.isFinite(json.getDoubleValue())
        ? BigDecimal.valueOf(json.getDoubleValue())
            .setScale(MAX_DECIMALS, RoundingMode.HALF_EVEN)
            .stripTrailingZeros()
            .toPlainString()
        : json.getText();
  }
}
