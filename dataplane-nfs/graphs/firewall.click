// The default chain's first stage: lets media through, and nothing else.

FromPort(0)
  -> CheckIPHeader
  -> Firewall(
       // No phone has one of these addresses.
       deny src 0.0.0.0/8,
       deny src 127.0.0.0/8,
       deny src 224.0.0.0/4,
       deny src 240.0.0.0/4,
       // UDP from a lower port is most often DNS, NTP or the like, reflected at a victim.
       allow udp src port 1024-65535)
  -> ToPort(0);
