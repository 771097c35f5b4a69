package org.scalims.traffic.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PairingTest {
  private final Pairing<String> pairing = new Pairing<>();

  @Test
  void usersAreMatchedInTheOrderTheyCome() {
    assertThat(Stream.of("a", "b", "c", "d", "e").flatMap(user -> pairing.offer(user).stream()))
        .containsExactly(new Pairing.Match<>("b", "a"), new Pairing.Match<>("d", "c"));
    assertThat(pairing.withdraw()).contains("e");
  }

  @Test
  void withdrawnUserIsNotMatched() {
    pairing.offer("a");
    pairing.withdraw();

    assertThat(pairing.offer("b")).isEmpty();
  }
}
