package org.scalims.local.cscf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.scalims.local.cscf.Testbed.eventually;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.SocketTimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.scalims.common.model.Endpoint;
import org.scalims.common.model.FunctionId;
import org.scalims.local.cscf.Testbed.Instance;

class CscfsTest {
  /** Requests go by a hash of their Call-ID; so many will not all miss one of two S-CSCFs. */
  private static final int ENOUGH_TO_SPREAD = 40;

  @RegisterExtension final Testbed bed = new Testbed();

  @Test
  void requestsSpreadOverAnAddedScscf() throws IOException {
    Instance added = bed.start("east", FunctionId.S_CSCF);
    Testbed.awaitReady(added);
    Phone alice = bed.phone("alice", bed.west);

    bed.useScscfs(bed.scscf.endpoint(), added.endpoint());

    eventually(
        () -> {
          assertThat(alice.register(60).status()).isEqualTo(200);
          assertThat(added.stats().packetsIn()).isPositive();
          assertThat(bed.scscf.stats().packetsIn()).isPositive();
        });
  }

  @Test
  void oneScscfTakesOverAnothersChallengesAndRegistrations() throws IOException {
    Instance other = bed.start("east", FunctionId.S_CSCF);
    Testbed.awaitReady(other);
    Phone bob = bed.registeredPhone("bob", bed.west);
    Phone alice = bed.phone("alice", bed.east);
    Sip invite = alice.authorize(alice.request("INVITE", Phone.address("bob")));

    bed.useScscfs();
    eventually(() -> assertThat(alice.ask(alice.registration(60)).status()).isEqualTo(503));
    bed.scscf.daemon().stop();
    bed.useScscfs(other.endpoint());
    eventually(() -> assertThat(alice.ask(alice.registration(60)).status()).isEqualTo(401));

    alice.send(invite);
    assertThat(bob.awaitRequest("INVITE").header("Call-ID")).isEqualTo(invite.header("Call-ID"));
  }

  @Test
  void callFailsOverFromASilentScscfWithItsMediaAnchoredOnce() throws IOException {
    Phone bob = bed.registeredPhone("bob", bed.east);
    Endpoint silent = bed.unusedPort("east");
    bed.useScscfs(silent, bed.scscf.endpoint());
    Instance proxy = bed.start("west", FunctionId.P_CSCF);
    Testbed.awaitReady(proxy);
    Phone alice = bed.phone("alice", proxy);

    try (DatagramSocket deaf = new DatagramSocket(silent.socketAddress())) {
      deaf.setSoTimeout(1);
      boolean failedOver = false;
      for (int call = 0; call < ENOUGH_TO_SPREAD && !failedOver; call++) {
        Sip sent = alice.invite("bob");
        Sip invite =
            bob.await(
                sip -> sip.status() == 0 && sip.header("Call-ID").equals(sent.header("Call-ID")));
        bob.send(bob.reply(invite, 180));
        assertThat(invite.body()).isEqualTo(Phone.SDP + FakeNg.MARK + FakeNg.MARK);
        assertThat(invite.headers("Record-Route")).hasSize(2);
        failedOver = gotSomething(deaf);
      }
      assertThat(failedOver).isTrue();
    }
    assertThat(bed.ng.received("delete")).isEmpty();
  }

  private static boolean gotSomething(DatagramSocket socket) throws IOException {
    try {
      socket.receive(new DatagramPacket(new byte[1], 1));
      return true;
    } catch (SocketTimeoutException e) {
      return false;
    }
  }

  @Test
  void proxyThatStartedWithoutItsControllerAnchorsOnceThatAnswers() throws IOException {
    bed.ng.refuses = request -> true;
    Instance early = bed.start("west", FunctionId.P_CSCF);
    Testbed.awaitReady(early);
    Phone bob = bed.registeredPhone("bob", early);

    bed.ng.refuses = request -> false;
    bed.phone("alice", early).invite("bob");

    assertThat(bob.awaitRequest("INVITE").body()).endsWith(FakeNg.MARK + FakeNg.MARK);
  }

  @Test
  void retransmissionIsAPacketButNoTransaction() throws IOException {
    Phone alice = bed.phone("alice", bed.east);
    Sip keepAlive = alice.request("OPTIONS", "sip:" + Testbed.DOMAIN);

    assertThat(alice.ask(keepAlive).status()).isEqualTo(200);
    assertThat(alice.ask(keepAlive).status()).isEqualTo(200);

    eventually(() -> assertThat(bed.east.stats().packetsIn()).isEqualTo(2));
    assertThat(bed.east.stats().phoneTransactions()).isEqualTo(1);
  }

  @Test
  void registrationCommitsItsProxyUntilItExpires() throws IOException {
    bed.registeredPhone("alice", bed.east);
    assertThat(bed.phone("bob", bed.east).register(1).status()).isEqualTo(200);

    eventually(() -> assertThat(bed.east.stats().phoneTransactions()).isEqualTo(4));
    eventually(() -> assertThat(bed.east.stats().commitments()).isEqualTo(1));
    Phone carol = bed.phone("carol", bed.west);
    assertThat(carol.outcome(carol.invite("bob")).status()).isEqualTo(404);
    Sip again = bed.phone("bob", bed.west).register(60);
    assertThat(again.header("Contact")).containsOnlyOnce("sip:bob@");
  }
}
