package org.scalims.traffic;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A SIP message as text, so that the stand-in shares no parser with the generator. */
record SipText(String head, String body) {
  static SipText of(String datagram) {
    int split = datagram.indexOf("\r\n\r\n");
    return new SipText(datagram.substring(0, split + 2), datagram.substring(split + 4));
  }

  /** The first group of the first match, or "". */
  static String find(String regex, String text) {
    Matcher match = Pattern.compile(regex, Pattern.MULTILINE).matcher(text);
    return match.find() ? match.group(1) : "";
  }

  boolean isResponse() {
    return head.startsWith("SIP/2.0");
  }

  String method() {
    return find("^CSeq: \\d+ (\\w+)", head);
  }

  String target() {
    return find("\\A\\w+ (\\S+)", head);
  }

  String header(String name) {
    return find("^" + name + ": (.*)", head);
  }

  String user(String header) {
    return find("sip:(\\w+)@", header(header));
  }

  SipText retargeted(String uri) {
    return new SipText(head.replaceFirst(" \\S+", " " + uri), body);
  }

  SipText withFirst(String line) {
    return new SipText(head.replaceFirst("\r\n", "\r\n" + line + "\r\n"), body);
  }

  SipText withoutTopVia() {
    return new SipText(
        head.replaceFirst("Via: [^,\r]*(\r\n|(?=,))", "").replace("\n,", "\nVia: "), body);
  }

  SipText withBody(String sdp) {
    return new SipText(
        head.replaceFirst("Content-Length: \\d+", "Content-Length: " + sdp.length()), sdp);
  }

  SipText reply(int status) {
    StringBuilder reply = new StringBuilder("SIP/2.0 " + status + " Stand-in\r\n");
    head.lines()
        .filter(line -> line.matches("(Via|From|To|Call-ID|CSeq): .*"))
        .map(line -> line.startsWith("To:") && !line.contains("tag=") ? line + ";tag=proxy" : line)
        .forEach(line -> reply.append(line).append("\r\n"));
    return new SipText(reply + "Content-Length: 0\r\n", "");
  }

  String text() {
    return head + "\r\n" + body;
  }
}
