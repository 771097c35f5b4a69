#include "rig.hh"

namespace scalims::testing {

TEST(Firewall, FirstMatchingRuleDecidesAndNoMatchDenies) {
  Rig rig(chain("Firewall(deny udp src port 6666, deny src 10.0.0.0/8, allow udp, deny all)"));
  EXPECT_TRUE(rig.passes(Frame{}));
  EXPECT_TRUE(rig.passes(Frame{.destination_port = 6666}));
  EXPECT_TRUE(rig.passes(Frame{.source = "11.0.0.0"}));
  EXPECT_FALSE(rig.passes(Frame{.source_port = 6666}));
  EXPECT_FALSE(rig.passes(Frame{.source = "10.255.255.255"}));
  EXPECT_FALSE(rig.passes(Frame{.protocol = kTcp}));
  EXPECT_EQ(rig.stats()["drops"]["firewall-denied"], 3);
  EXPECT_EQ(rig.stats()["overloadDrops"], 0);
}

TEST(Firewall, PortRangeIncludesBothEnds) {
  Rig rig(chain("Firewall(allow dst 198.18.2.1 port 5000-5002)"));
  EXPECT_FALSE(rig.passes(Frame{.destination_port = 4999}));
  EXPECT_TRUE(rig.passes(Frame{.destination_port = 5000}));
  EXPECT_TRUE(rig.passes(Frame{.protocol = kTcp, .destination_port = 5002}));
  EXPECT_FALSE(rig.passes(Frame{.destination_port = 5003}));
  EXPECT_FALSE(rig.passes(Frame{.destination = "198.18.2.2"}));
}

TEST(Firewall, PortConditionNeverMatchesAProtocolWithoutPorts) {
  Rig rig(chain("Firewall(allow src port 0-65535, allow proto 47)"));
  EXPECT_FALSE(rig.passes(Frame{.protocol = kIcmp}));
  EXPECT_TRUE(rig.passes(Frame{.protocol = 47}));
}

TEST(Firewall, FragmentedDatagramIsJudgedByItsFirstFragment) {
  Rig rig(chain("Firewall(deny src 10.0.0.0/8, deny src port 0-1023, allow udp dst port 5000)"));
  EXPECT_TRUE(rig.passes(Frame{.fragment = 0x2000}));
  EXPECT_TRUE(rig.passes(Frame{.fragment = 185}));
  EXPECT_FALSE(rig.passes(Frame{.source_port = 53, .fragment = 0x2000}));
  EXPECT_FALSE(rig.passes(Frame{.source = "10.0.0.1", .fragment = 185}));
}

TEST(Firewall, AllowAllStillStopsWhatIsNotIpv4) {
  Rig rig(chain("Firewall(allow all)"));
  EXPECT_FALSE(rig.passes(arp_frame()));
  EXPECT_EQ(rig.stats()["drops"]["not-ipv4"], 1);
}

TEST(Firewall, DefaultGraphPassesMediaFromOrdinaryAddressesOnly) {
  Rig rig(shipped_graph("firewall"));
  for (const char* source : {"1.0.0.1", "10.0.0.1", "192.168.1.1", "198.19.0.9", "223.255.255.1"}) {
    EXPECT_TRUE(rig.passes(Frame{.source = source, .source_port = 1024})) << source;
    EXPECT_TRUE(rig.passes(Frame{.source = source, .source_port = 65535})) << source;
  }
  for (const char* source : {"0.0.0.0", "127.0.0.1", "224.0.0.1", "255.255.255.255"}) {
    EXPECT_FALSE(rig.passes(Frame{.source = source})) << source;
  }
  EXPECT_FALSE(rig.passes(Frame{.source_port = 123}));
}

TEST(Firewall, BadRuleIsRefusedOnItsOwnLine) {
  for (const auto& [rule, error] : std::vector<std::pair<std::string, std::string>>{
           {"permit udp", "expected 'allow' or 'deny', found 'permit'"},
           {"allow", "expected 'all', 'udp'"},
           {"allow all udp", "unexpected 'udp'"},
           {"allow udp tcp", "the protocol is given twice"},
           {"deny src 10.0.0.0/33", "expected 'port' or a prefix"},
           {"deny src 10.0.0/8", "expected 'port' or a prefix"},
           {"deny src port 70000", "expected a port"},
           {"deny src port 9-1", "expected a port"},
           {"deny icmp dst port 1", "only udp and tcp have ports"}}) {
    EXPECT_THAT(graph_error(chain("Firewall(allow udp,\n" + rule + ")")),
                StartsWith("2: Firewall: " + error));
  }
}

}  // namespace scalims::testing
