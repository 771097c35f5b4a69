package org.scalims.common;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;

/** Something the user can mend. Its message names the cause and is shown without a stack trace. */
public final class Failure extends RuntimeException {
  public Failure(String message) {
    super(message);
  }

  public Failure(String message, Throwable cause) {
    super(message, cause);
  }

  /** "cannot {@code action}: reason", with the reason in the words of the system's own tools. */
  public static Failure cannot(String action, IOException cause) {
    String reason;
    if (cause instanceof NoSuchFileException) {
      reason = "no such file or directory";
    } else if (cause instanceof AccessDeniedException) {
      reason = "permission denied";
    } else {
      reason = String.valueOf(cause.getMessage());
    }
    return new Failure("cannot " + action + ": " + reason, cause);
  }
}
