package org.scalims.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.SerializationFeature;
import org.scalims.common.link.Json;

/** A result as JSON that people can read too. */
final class JsonText {
  private JsonText() {}

  static String of(Object result) {
    try {
      return Json.newMapper()
              .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
              .writerWithDefaultPrettyPrinter()
              .writeValueAsString(result)
          + "\n";
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(result.getClass() + " has no JSON form", e);
    }
  }
}
