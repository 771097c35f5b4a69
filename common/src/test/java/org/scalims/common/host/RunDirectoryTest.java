package org.scalims.common.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RunDirectoryTest {
  @TempDir Path temporary;

  private RunDirectory directory() {
    return new RunDirectory(temporary.resolve("run"));
  }

  @AfterEach
  void cleanUp() {
    directory().destroy();
  }

  @Test
  void destroyEndsDaemonsAndTheirOrphans() {
    RunDirectory site = directory().child("site").create();
    Daemon sleeper = site.start("sleeper", List.of("sleep", "60"));
    Daemon parent = site.start("parent", List.of("sh", "-c", "sleep 60 & echo $!"));
    await().atMost(Duration.ofSeconds(60)).until(() -> !parent.alive());
    long orphan = Long.parseLong(parent.lastWords());

    directory().destroy();

    assertThat(sleeper.alive()).isFalse();
    assertThat(ProcessStat.of(orphan).filter(stat -> !stat.zombie())).isEmpty();
    assertThat(directory().path()).doesNotExist();
  }

  @Test
  void processThatInheritedARecordedPidIsLeftAlone() {
    RunDirectory other = new RunDirectory(temporary.resolve("other")).create();
    Daemon stranger = other.start("stranger", List.of("sleep", "60"));
    try {
      String[] fields = other.read("stranger.pid").orElseThrow().split(" ", -1);
      fields[21] = "1";
      directory().create().write("old.pid", String.join(" ", fields));
      directory().write("boot-id", other.read("boot-id").orElseThrow());

      directory().destroy();

      assertThat(stranger.alive()).isTrue();
    } finally {
      other.destroy();
    }
  }

  @Test
  void daemonThatEndsAtOnceIsReportedInItsOwnWords() {
    Daemon daemon =
        directory().create().start("broken", List.of("sh", "-c", "echo no licence; exit 1"));
    assertThatThrownBy(() -> daemon.awaitReady("the switch", Duration.ofSeconds(60), () -> false))
        .hasMessage("the switch ended as it started: no licence");
  }
}
