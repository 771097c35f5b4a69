#include <random>

#include "rig.hh"

namespace scalims::testing {
namespace {

constexpr const char* kIdsGraph = R"(FromPort(0)
  -> Ids(alert 1001 "EVIL-PAYLOAD", drop 1002 "other|0d 0a|bytes", alert 1003 "|00|a.*B" nocase)
  -> ToPort(0))";

}  // namespace

TEST(Ids, AlertNamesTheSignatureAndTheFlowAndPassesThePacket) {
  Rig rig(kIdsGraph);
  EXPECT_TRUE(rig.passes(udp(bytes_of("an EVIL-PAYLOAD, and an EVIL-PAYLOAD"))));
  EXPECT_THAT(rig.alerts(), ElementsAre(Json::parse(R"({
      "timeMicros":1000000000, "sid":1001, "action":"alert", "flow":"06:01:00:00:00:2a",
      "protocol":17, "source":"198.18.1.1:4000", "destination":"198.18.2.1:5000", "suppressed":0})")));
  EXPECT_EQ(rig.stats()["alerts"], 1);
}

TEST(Ids, DropStopsOnlyThePacketThatCompletesTheSignature) {
  Rig rig(kIdsGraph);
  EXPECT_TRUE(rig.passes(udp(bytes_of("other\r"))));
  EXPECT_FALSE(rig.passes(udp(bytes_of("\nbytes"))));
  EXPECT_TRUE(rig.passes(udp(bytes_of("innocent"))));
  EXPECT_EQ(rig.alerts().at(0)["action"], "drop");
  EXPECT_EQ(rig.stats()["drops"]["ids-signature"], 1);
}

TEST(Ids, SignatureIsFoundWhereverTwoRtpPacketsSplitIt) {
  const std::string signature = "EVIL-PAYLOAD";
  Rig rig(kIdsGraph);
  for (size_t cut = 1; cut < signature.size(); ++cut) {
    rig.send(udp(rtp(0, bytes_of(signature.substr(0, cut)))));
    rig.send(udp(rtp(0, bytes_of(signature.substr(cut)))));
    EXPECT_EQ(rig.alerts().size(), cut);
  }
}

TEST(Ids, SignatureIsFoundAcrossTcpSegmentsWithEthernetPadding) {
  Rig rig(kIdsGraph);
  rig.send(join({Frame{.protocol = kTcp, .payload = bytes_of("EV")}.build(), Bytes(4)}));
  rig.send(Frame{.protocol = kTcp, .payload = {}}.build());
  rig.send(Frame{.protocol = kTcp, .payload = bytes_of("IL-PAYLOAD")}.build());
  EXPECT_EQ(rig.alerts().size(), 1);
}

TEST(Ids, HalvesInDifferentFlowsAreNoMatch) {
  Rig rig(kIdsGraph);
  rig.send(udp(bytes_of("EVIL-")));
  rig.send(udp(bytes_of("PAYLOAD"), kOtherFlow));
  rig.send(Frame{.source_port = 4002, .payload = bytes_of("PAYLOAD")}.build());
  EXPECT_THAT(rig.alerts(), IsEmpty());
}

TEST(Ids, NewFlowInheritsNothingFromAForgottenOne) {
  Rig rig(kIdsGraph);
  rig.send(udp(bytes_of("EVIL-")));
  rig.forget();
  rig.send(udp(bytes_of("PAYLOAD")));
  EXPECT_THAT(rig.alerts(), IsEmpty());
}

TEST(Ids, ContentIsLiteralAndIgnoresCaseOnlyWhenAsked) {
  Rig rig(kIdsGraph);
  rig.send(udp(join({bytes_of("evil-payload"), {0}, bytes_of("axxB")})));
  EXPECT_THAT(rig.alerts(), IsEmpty());
  rig.send(udp(join({{0}, bytes_of("A.*b")})));
  EXPECT_EQ(rig.alerts().at(0)["sid"], 1003);
}

TEST(Ids, FloodOfAlertsIsCountedInFullButLoggedAtABoundedRate) {
  Rig rig(kIdsGraph);
  const Bytes attack = udp(bytes_of("EVIL-PAYLOAD"));
  rig.send_all(std::vector(250, attack));
  EXPECT_EQ(rig.stats()["alerts"], 250);
  EXPECT_EQ(rig.alerts().size(), 100);
  rig.wait(kSecond);
  rig.send(attack);
  EXPECT_EQ(rig.alerts().back()["suppressed"], 150);
}

TEST(Ids, DefaultGraphReportsAScannerButNotNoise) {
  Rig rig(shipped_graph("ids"));
  std::mt19937 random(3);  // NOLINT(cert-msc*): a failure must be repeatable.
  Bytes noise(160);
  for (int packet = 0; packet < 500; ++packet) {
    std::generate(noise.begin(), noise.end(), [&] { return static_cast<uint8_t>(random()); });
    ASSERT_TRUE(rig.passes(udp(rtp(0, noise))));
  }
  EXPECT_THAT(rig.alerts(), IsEmpty());
  EXPECT_TRUE(rig.passes(udp(bytes_of("User-Agent: friendly-scanner"))));
  EXPECT_EQ(rig.alerts().size(), 1);
}

TEST(Ids, BadSignatureIsRefusedOnItsOwnLine) {
  const auto error = [](const std::string& signature) {
    return graph_error(chain("Ids(alert 1 'x',\n" + signature + ")"));
  };
  EXPECT_THAT(error("log 2 'y'"), StartsWith("2: Ids: expected 'alert' or 'drop'"));
  EXPECT_THAT(error("alert 'y'"), StartsWith("2: Ids: expected a sid"));
  EXPECT_EQ(error("alert 1 'y'"), "2: Ids: sid 1 is used twice");
  EXPECT_THAT(error("alert 2 y"), HasSubstr("a signature in quotes"));
  EXPECT_THAT(error("alert 2 ''"), HasSubstr("1 to 1024 bytes"));
  EXPECT_THAT(error("alert 2 '" + std::string(1025, 'y') + "'"), HasSubstr("1 to 1024 bytes"));
  EXPECT_THAT(error("alert 2 '|0|'"), HasSubstr("pairs of hexadecimal digits"));
  EXPECT_THAT(error("alert 2 '|0d'"), HasSubstr("a closing bar"));
  EXPECT_EQ(error("alert 2 'y' depth 4"), "2: Ids: unexpected 'depth'");
}

}  // namespace scalims::testing
