package org.scalims.common.model;

import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An address and a port. */
public record Endpoint(Ipv4 address, int port) {
  private static final Pattern FORM = Pattern.compile("([\\d.]+):(\\d{1,5})");

  /** Reads {@code ADDRESS:PORT}. */
  public static Optional<Endpoint> parse(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    int port = Integer.parseInt(parts.group(2));
    return Ipv4.parse(parts.group(1))
        .filter(address -> port > 0 && port <= 65535)
        .map(address -> new Endpoint(address, port));
  }

  public InetSocketAddress socketAddress() {
    return address.withPort(port);
  }

  @Override
  public String toString() {
    return address + ":" + port;
  }
}
