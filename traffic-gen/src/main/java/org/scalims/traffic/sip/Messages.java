package org.scalims.traffic.sip;

import static java.nio.charset.StandardCharsets.UTF_8;

import gov.nist.javax.sip.header.HeaderFactoryImpl;
import gov.nist.javax.sip.message.MessageFactoryImpl;
import java.text.ParseException;
import java.util.concurrent.ThreadLocalRandom;
import javax.sip.address.SipURI;
import javax.sip.address.URI;
import javax.sip.header.HeaderFactory;
import javax.sip.header.ToHeader;
import javax.sip.message.Message;
import javax.sip.message.MessageFactory;
import javax.sip.message.Request;
import javax.sip.message.Response;
import org.scalims.common.model.Endpoint;

/** Writes the messages of the phones that share one socket. */
record Messages(String domain, Endpoint local) {
  static final HeaderFactory HEADERS = new HeaderFactoryImpl();

  private static final MessageFactory MESSAGES = new MessageFactoryImpl();

  Request register(String user, String callId, long sequence, long expiresSeconds)
      throws ParseException {
    Request register = request(Request.REGISTER, "sip:" + domain, user, user, callId, sequence);
    register.setHeader(HEADERS.createHeader("Expires", String.valueOf(expiresSeconds)));
    return register;
  }

  Request invite(String caller, String callee, String offer) throws ParseException {
    Request invite = request(Request.INVITE, uri(callee), caller, callee, token(), 1);
    setSdp(invite, offer);
    return invite;
  }

  Response answer(Request invite, String callee, String answer) throws ParseException {
    Response ok = response(invite, Response.OK);
    ok.setHeader(HEADERS.createHeader("Contact", contact(callee)));
    setSdp(ok, answer);
    return ok;
  }

  static Response response(Request request, int status) throws ParseException {
    Response response = MESSAGES.createResponse(status, request);
    ToHeader to = (ToHeader) response.getHeader(ToHeader.NAME);
    if (to.getTag() == null) {
      to.setTag(token());
    }
    return response;
  }

  private Request request(
      String method, String target, String from, String to, String callId, long sequence)
      throws ParseException {
    return MESSAGES.createRequest(
        String.join(
            "\r\n",
            method + " " + target + " SIP/2.0",
            "Via: SIP/2.0/UDP " + local + ";rport",
            "Max-Forwards: 70",
            "From: <" + uri(from) + ">;tag=" + token(),
            "To: <" + uri(to) + ">",
            "Call-ID: " + callId,
            "CSeq: " + sequence + " " + method,
            "Contact: " + contact(from),
            "Content-Length: 0",
            "\r\n"));
  }

  private String uri(String user) {
    return "sip:" + user + "@" + domain;
  }

  String contact(String user) {
    return "<sip:" + user + "@" + local + ">";
  }

  private static void setSdp(Message message, String sdp) throws ParseException {
    message.setContent(sdp.getBytes(UTF_8), HEADERS.createContentTypeHeader("application", "sdp"));
  }

  static String body(Message message) {
    byte[] content = message.getRawContent();
    return content == null ? "" : new String(content, UTF_8);
  }

  /** The user part of a URI, or "". */
  static String user(URI uri) {
    return uri instanceof SipURI sip && sip.getUser() != null ? sip.getUser() : "";
  }

  /** A fresh tag or Call-ID. */
  static String token() {
    return Long.toHexString(ThreadLocalRandom.current().nextLong());
  }
}
