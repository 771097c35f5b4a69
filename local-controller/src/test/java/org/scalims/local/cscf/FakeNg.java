package org.scalims.local.cscf;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;
import org.scalims.common.model.Ipv4;

/** An ng server that keeps the bencoded commands it gets and adds one line to each SDP. */
final class FakeNg implements AutoCloseable {
  static final String MARK = "a=anchored\r\n";
  static final String TRANSCODE = "5:codecd9:transcodel4:PCMU4:PCMAee";

  private final DatagramSocket socket = new DatagramSocket(Ipv4.LOOPBACK.withPort(0));
  private final List<String> requests = new CopyOnWriteArrayList<>();
  volatile Predicate<String> refuses = request -> false;
  volatile Predicate<String> ignores = request -> false;

  FakeNg() throws IOException {
    new Thread(this::serve, "fake-ng").start();
  }

  int port() {
    return socket.getLocalPort();
  }

  /** The requests of one kind so far, without their retries. */
  List<String> received(String command) {
    return requests.stream()
        .distinct()
        .filter(request -> field(request, "command").equals(command))
        .toList();
  }

  /** The string that follows a key. */
  static String field(String request, String key) {
    String encodedKey = key.length() + ":" + key;
    int length = request.indexOf(encodedKey) + encodedKey.length();
    int text = request.indexOf(':', length) + 1;
    return request.substring(text, text + Integer.parseInt(request.substring(length, text - 1)));
  }

  private void serve() {
    try {
      while (!socket.isClosed()) {
        DatagramPacket packet = new DatagramPacket(new byte[8192], 8192);
        socket.receive(packet);
        String request = new String(packet.getData(), 0, packet.getLength(), ISO_8859_1);
        requests.add(request);
        if (!ignores.test(request)) {
          String cookie = request.split(" ", 2)[0];
          packet.setData((cookie + " " + reply(request)).getBytes(ISO_8859_1));
          socket.send(packet);
        }
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private String reply(String request) {
    if (refuses.test(request)) {
      return "d12:error-reason2:no6:result5:errore";
    }
    return switch (field(request, "command")) {
      case "ping" -> "d6:result4:ponge";
      case "delete" -> "d6:result2:oke";
      default -> {
        String sdp = field(request, "sdp") + MARK;
        yield "d6:result2:ok3:sdp" + sdp.length() + ":" + sdp + "e";
      }
    };
  }

  @Override
  public void close() {
    socket.close();
  }
}
