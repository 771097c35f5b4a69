package org.scalims.local.cscf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.scalims.common.Failure;

class SubscriberFileTest {
  @TempDir Path directory;

  private Map<String, String> read(String text) throws IOException {
    return SubscriberStore.read(Files.writeString(directory.resolve("users.yaml"), text));
  }

  @Test
  void numbersStayAsTheyAreWrittenHoweverTheFileWasSaved() throws IOException {
    assertThat(read("\ufeff+0815: 007\t\r\nbob: 'no: #1 '\r\n"))
        .isEqualTo(Map.of("+0815", "007", "bob", "no: #1 "));
  }

  @Test
  void unfitUserNameIsRefusedWithoutShowingThePassword() {
    assertThatThrownBy(() -> read("alice: a\nbob@home: hunter2\n"))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("users.yaml:2: \"bob@home\": a user name has")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void missingPasswordIsRefused() {
    assertThatThrownBy(() -> read("alice:\n"))
        .hasMessageEndingWith(":1: alice: the value is missing");
  }

  @Test
  void repeatedUserIsRefused() {
    assertThatThrownBy(() -> read("alice: a\nalice: b\n"))
        .hasMessageEndingWith(":2: \"alice\" is given twice");
  }
}
