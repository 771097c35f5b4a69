package org.scalims.traffic.sip;

import gov.nist.javax.sip.SipStackImpl;
import gov.nist.javax.sip.message.SIPRequest;
import gov.nist.javax.sip.stack.HopImpl;
import java.util.Map;
import java.util.Properties;
import javax.sip.ListeningPoint;
import javax.sip.PeerUnavailableException;
import javax.sip.SipException;
import javax.sip.address.Hop;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.scalims.common.model.Endpoint;

/**
 * A silent JAIN-SIP stack that hands every request to its sender's P-CSCF, whatever the route set
 * or the Request-URI name. So it never asks DNS, and never reaches a partner directly.
 */
@SuppressWarnings({"deprecation", "unchecked"}) // Both are in methods that it only inherits.
final class Stack extends SipStackImpl {
  private static final String NIST = "gov.nist";

  static {
    Logger.getLogger(NIST).setLevel(Level.OFF);
  }

  private final Map<String, Phone> phones;

  Stack(String name, Map<String, Phone> phones) throws PeerUnavailableException {
    super(settings(name));
    this.phones = phones;
  }

  private static Properties settings(String name) {
    Properties settings = new Properties();
    settings.setProperty("javax.sip.STACK_NAME", name);
    Map.of(
            "TRACE_LEVEL", "OFF",
            "LOG4J_LOGGER_NAME", NIST,
            // One parser thread, which calls the listener itself, keeps messages in order.
            "THREAD_POOL_SIZE", "1",
            "REENTRANT_LISTENER", "true",
            "CONGESTION_CONTROL_TIMEOUT", "0",
            // A buffer of this size is allocated for every datagram.
            "MAX_MESSAGE_SIZE", "8192",
            "RECEIVE_UDP_BUFFER_SIZE", "1048576")
        .forEach((key, value) -> settings.setProperty(NIST + ".javax.sip." + key, value));
    return settings;
  }

  @Override
  public Hop getNextHop(SIPRequest request) throws SipException {
    Phone sender = phones.get(Messages.user(request.getFrom().getAddress().getURI()));
    if (sender == null) {
      throw new SipException("the sender has left");
    }
    Endpoint proxy = sender.proxy();
    return new HopImpl(proxy.address().toString(), proxy.port(), ListeningPoint.UDP);
  }

  /** Stops at once: {@code stop} sleeps for a second, unless it finds an interrupt to swallow. */
  void halt() {
    boolean wasInterrupted = Thread.currentThread().isInterrupted();
    Thread.currentThread().interrupt();
    try {
      stop();
    } catch (RuntimeException e) {
      // It trips over a socket whose thread is still starting. A second call skips that socket.
      stop();
    }
    if (wasInterrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
