package org.scalims.common;

/** Keeps outside text from posing as something else in a log or a message. */
public final class Text {
  private static final int MAX_CHARS = 120;

  private Text() {}

  /** The text in quotes, on one line, cut to a readable length. */
  public static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    text.codePoints()
        .limit(MAX_CHARS)
        .forEach(
            c -> {
              if (c == '"' || c == '\\') {
                quoted.append('\\').appendCodePoint(c);
              } else if (Character.isISOControl(c)) {
                quoted.append(String.format("\\x%02x", c));
              } else {
                quoted.appendCodePoint(c);
              }
            });
    return quoted
        .append(text.codePointCount(0, text.length()) > MAX_CHARS ? "...\"" : "\"")
        .toString();
  }
}
