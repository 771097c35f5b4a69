package org.scalims.common.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.scalims.common.Failure;

/** The file that holds the API's bearer token. No message ever shows its content. */
public final class TokenFile {
  private static final int MAX_BYTES = 1024;

  private TokenFile() {}

  /** The token, without a byte-order mark or the white space around it. */
  public static String read(Path file) {
    byte[] content;
    try (InputStream in = Files.newInputStream(file)) {
      content = in.readNBytes(MAX_BYTES + 1);
    } catch (IOException e) {
      throw Failure.cannot("read the token file " + file, e);
    }
    if (content.length > MAX_BYTES) {
      throw new Failure(file + ": a token file holds at most " + MAX_BYTES + " bytes");
    }
    String token = new String(content, UTF_8).replaceFirst("^\uFEFF", "").strip();
    if (token.isEmpty()) {
      throw new Failure(file + ": the token file is empty");
    }
    if (!token.chars().allMatch(c -> c > ' ' && c <= '~')) {
      throw new Failure(file + ": a token is one line of printable ASCII without spaces");
    }
    return token;
  }
}
