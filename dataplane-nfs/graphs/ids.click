// The default chain's second stage: reports what has no business on a media port. It drops nothing
// well-formed. Each signature has 12 bytes or more, so audio does not match one by chance.

FromPort(0)
  -> CheckIPHeader
  -> Ids(
       // SIP scanners that sweep every UDP port.
       alert 1000001 "friendly-scanner" nocase,
       alert 1000002 "User-Agent: sipcli" nocase,
       alert 1000003 "REGISTER sip:",
       // Attempts to run a command or read a file on the receiver.
       alert 1000004 "${jndi:ldap://" nocase,
       alert 1000005 "../../etc/passwd",
       alert 1000006 "/bin/busybox")
  -> ToPort(0);
