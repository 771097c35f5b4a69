package org.scalims.local.cscf;

import java.util.ArrayList;
import java.util.List;

/** A SIP message, with one value on each header line. */
record Sip(String startLine, List<String> headerLines, String body) {
  static Sip parse(String text) {
    String[] parts = text.split("\r\n\r\n", 2);
    List<String> lines = parts[0].lines().toList();
    return new Sip(lines.get(0), lines.subList(1, lines.size()), parts[1])
        .without("Content-Length");
  }

  /** The status code, or 0 for a request. */
  int status() {
    return startLine.startsWith("SIP/") ? Integer.parseInt(startLine.substring(8, 11)) : 0;
  }

  String method() {
    return header("CSeq").split(" ", 2)[1];
  }

  int sequence() {
    return Integer.parseInt(header("CSeq").split(" ", 2)[0]);
  }

  String uri() {
    return startLine.split(" ", 3)[1];
  }

  List<String> headers(String name) {
    return headerLines.stream()
        .filter(line -> line.startsWith(name + ":"))
        .map(line -> line.substring(name.length() + 1).strip())
        .toList();
  }

  String header(String name) {
    return headers(name).get(0);
  }

  Sip without(String name) {
    return new Sip(
        startLine,
        headerLines.stream().filter(line -> !line.startsWith(name + ":")).toList(),
        body);
  }

  /** This message with the header's values replaced. */
  Sip with(String name, List<String> values) {
    List<String> lines = new ArrayList<>(without(name).headerLines);
    values.forEach(value -> lines.add(name + ": " + value));
    return new Sip(startLine, lines, body);
  }

  Sip with(String name, String value) {
    return with(name, List.of(value));
  }

  Sip withSdp(String sdp) {
    return new Sip(startLine, with("Content-Type", "application/sdp").headerLines, sdp);
  }

  /** The ACK or CANCEL that belongs to this INVITE's transaction. */
  Sip companion(String method) {
    return new Sip(method + " " + uri() + " SIP/2.0", headerLines, "")
        .without("Content-Type")
        .with("CSeq", sequence() + " " + method);
  }

  String wire() {
    List<String> lines = with("Content-Length", String.valueOf(body.length())).headerLines;
    return startLine + "\r\n" + String.join("\r\n", lines) + "\r\n\r\n" + body;
  }
}
