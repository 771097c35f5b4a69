package org.scalims.cli.e2e;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;

/** Has tcpdump catch the first packet that matches a filter, on an interface of the lab. */
final class Capture implements AutoCloseable {
  /** The pcap file's header, the record's, and Ethernet's. */
  private static final int BYTES_BEFORE_IP = 24 + 16 + 14;

  private final Process tcpdump;

  /** Returns when tcpdump is listening. */
  Capture(String netns, String device, String filter) throws IOException {
    tcpdump =
        new ProcessBuilder(
                "ip",
                "netns",
                "exec",
                netns,
                "tcpdump",
                "-ni",
                device,
                "--immediate-mode",
                "-c1",
                "-w-",
                filter)
            .start();
    BufferedReader remarks = tcpdump.errorReader(UTF_8);
    assertThat(remarks.readLine()).contains("listening on");
  }

  ByteBuffer ipPacket() throws Exception {
    assertThat(tcpdump.waitFor(20, TimeUnit.SECONDS)).as("a packet matches the filter").isTrue();
    return ByteBuffer.wrap(tcpdump.getInputStream().readAllBytes())
        .position(BYTES_BEFORE_IP)
        .slice();
  }

  @Override
  public void close() {
    tcpdump.destroy();
    tcpdump.onExit().join();
  }
}
