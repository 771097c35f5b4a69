package org.scalims.common.link;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.stream.Stream;

/**
 * How one side of a link reads messages of sealed type {@code I} and writes those of type {@code
 * O}.
 */
public final class Wire<I, O> {
  private final ObjectReader reader;
  private final ObjectWriter writer;

  public Wire(Class<I> incoming, Class<O> outgoing) {
    ObjectMapper mapper = Json.newMapper();
    mapper.registerSubtypes(incoming.getPermittedSubclasses());
    mapper.registerSubtypes(outgoing.getPermittedSubclasses());
    // Jackson inspects a type when it first meets it, which takes tens of milliseconds. Have it
    // done now rather than while the first call waits.
    Stream.of(incoming.getPermittedSubclasses()).forEach(mapper::readerFor);
    Stream.of(outgoing.getPermittedSubclasses()).forEach(mapper::writerFor);
    reader = mapper.readerFor(incoming).with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);
    writer = mapper.writerFor(outgoing);
  }

  public I read(byte[] json) throws IOException {
    return reader.readValue(json);
  }

  public byte[] write(O message) {
    try {
      return writer.writeValueAsBytes(message);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
