package org.scalims.local.cscf;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RegistrationTest {
  @RegisterExtension final Testbed bed = new Testbed();

  private int statusOfCall(String callee) throws IOException {
    Phone alice = bed.phone("alice", bed.east);
    return alice.outcome(alice.invite(callee)).status();
  }

  @Test
  void onlyTheUsersOwnPasswordRegisters() throws IOException {
    Phone alice = bed.phone("alice", bed.west);

    assertThat(alice.ask(alice.authorize(alice.registration(60), "alice", "wrong")).status())
        .isEqualTo(401);
    assertThat(
            alice
                .ask(alice.authorize(alice.registration(60), "bob", Testbed.password("bob")))
                .status())
        .isEqualTo(403);
    assertThat(bed.phone("mallory", bed.west).register(60).status()).isEqualTo(401);
    assertThat(alice.register(60).status()).isEqualTo(200);
  }

  @Test
  void oddUserNamesAreRefusedAndHarmNothing() throws IOException {
    Phone alice = bed.phone("alice", bed.west);

    for (String name : List.of("alice@" + Testbed.DOMAIN, "", "*", "a:b %s", "x".repeat(500))) {
      Sip attempt = alice.authorize(alice.registration(60), name, Testbed.password("alice"));
      assertThat(alice.ask(attempt).status()).as(name).isGreaterThan(400);
    }
    assertThat(alice.register(60).status()).isEqualTo(200);
  }

  @Test
  void callerCannotPoseAsAnotherUser() throws IOException {
    Phone alice = bed.phone("alice", bed.east);
    Sip invite = alice.request("INVITE", Phone.address("carol"));

    assertThat(alice.ask(alice.authorize(invite, "bob", Testbed.password("bob"))).status())
        .isEqualTo(403);
  }

  @Test
  void unknownUnregisteredAndForeignCalleesAreNotFound() throws IOException {
    Phone bob = bed.registeredPhone("bob", bed.west);

    assertThat(bob.ask(bob.authorize(bob.request("INVITE", "sip:bob@elsewhere.invalid"))).status())
        .isEqualTo(404);
    assertThat(statusOfCall("nobody")).isEqualTo(404);
    assertThat(statusOfCall("carol")).isEqualTo(404);
    assertThat(bob.register(0).status()).isEqualTo(200);
    assertThat(statusOfCall("bob")).isEqualTo(404);
  }

  @Test
  void newestRegistrationReplacesTheOthers() throws IOException {
    bed.registeredPhone("bob", bed.east);
    Phone moved = bed.phone("bob", bed.west);
    Sip registration = moved.registration(60).with("Contact", "<sip:bob@moved.invalid>");

    assertThat(moved.ask(moved.authorize(registration)).header("Contact"))
        .contains("moved.invalid")
        .doesNotContain("phone.invalid");
    bed.phone("alice", bed.east).invite("bob");
    assertThat(moved.awaitRequest("INVITE").uri()).isEqualTo("sip:bob@moved.invalid");
  }

  @Test
  void reloadingSubscribersKeepsRegistrationsAndDropsThoseWhoLeft() throws IOException {
    Phone bob = bed.registeredPhone("bob", bed.west);
    Phone carol = bed.registeredPhone("carol", bed.west);

    bed.subscribe("alice", "bob", "dave");

    assertThat(carol.register(60).status()).isEqualTo(401);
    assertThat(statusOfCall("carol")).isEqualTo(404);
    bed.registeredPhone("dave", bed.east).invite("bob");
    assertThat(bob.awaitRequest("INVITE").header("From")).contains("dave");
  }

  @Test
  void thousandsOfSubscribersCanRegister() throws IOException {
    bed.subscribe(IntStream.rangeClosed(1, 5000).mapToObj(n -> "user" + n).toArray(String[]::new));

    assertThat(bed.phone("user5000", bed.east).register(60).status()).isEqualTo(200);
  }

  @Test
  void phoneCannotReachAnScscfDirectly() throws IOException {
    Phone alice = bed.phone("alice", bed.scscf);

    assertThat(alice.ask(alice.registration(60)).status()).isEqualTo(403);
  }
}
