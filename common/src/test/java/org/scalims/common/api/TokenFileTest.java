package org.scalims.common.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.scalims.common.Failure;

class TokenFileTest {
  @TempDir Path directory;

  private String read(String content) throws IOException {
    return TokenFile.read(Files.writeString(directory.resolve("token"), content));
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3cret", "s3cret\n", "\uFEFFs3cret\t\r\n\r\n"})
  void theWayAnEditorSavedTheFileMakesNoDifference(String content) throws IOException {
    assertThat(read(content)).isEqualTo("s3cret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " \n", "s3cret\nmore", "s3cret more", "s3creté"})
  void anUnusableTokenIsRefusedWithoutBeingShown(String content) {
    assertThatThrownBy(() -> read(content))
        .isInstanceOf(Failure.class)
        .hasMessageStartingWith(directory.resolve("token") + ": ")
        .hasMessageNotContaining("s3cret");
  }

  @Test
  void anOversizedFileIsRefused() {
    assertThatThrownBy(() -> read("x".repeat(2000))).hasMessageContaining("at most 1024 bytes");
  }
}
