#include <random>

#include "rig.hh"

namespace scalims::testing {

TEST(CheckIPHeader, EachKindOfDamageHasItsOwnCounter) {
  const auto damaged = [](size_t offset, uint8_t value) {
    Bytes frame = Frame{}.build();
    frame[offset] = value;
    return frame;
  };
  Rig rig(chain("CheckIPHeader"));
  EXPECT_THAT(rig.send_all({arp_frame(), damaged(kIpOffset, 0x65), damaged(kIpOffset, 0x44),
                            damaged(kIpOffset + 3, 200), damaged(kIpOffset + 8, 1),
                            damaged(kUdpOffset + 5, 7), damaged(kUdpOffset + 5, 200)}),
              IsEmpty());
  EXPECT_EQ(rig.stats()["drops"], Json::parse(R"({"not-ipv4":1, "bad-ipv4-header":3,
                                      "bad-ipv4-checksum":1, "bad-transport-header":2})"));
}

TEST(CheckIPHeader, PassesTaggedPaddedFullSizeAndFragmentedFrames) {
  Rig rig(chain("CheckIPHeader"));
  EXPECT_TRUE(rig.passes(with_vlan_tag(with_vlan_tag(Frame{}.build()))));
  EXPECT_TRUE(rig.passes(join({Frame{}.build(), Bytes(13)})));
  EXPECT_TRUE(rig.passes(udp(Bytes(1472))));
  EXPECT_TRUE(rig.passes(Frame{.fragment = 0x2000}));
  EXPECT_TRUE(rig.passes(Frame{.fragment = 185}));
}

TEST(EtherMirror, SwapsTheTwoAddressesOnly) {
  Rig rig(chain("EtherMirror"));
  Bytes expected = Frame{}.build();
  std::swap_ranges(expected.begin(), expected.begin() + 6, expected.begin() + 6);
  EXPECT_THAT(rig.send(Frame{}.build()), ElementsAre(expected));
}

TEST(Headers, MangledFramesAreEachForwardedOrCounted) {
  Rig rig(chain(R"(EtherMirror -> Ids(drop 1 "abc") -> Transcoder(CODECS PCMA) ->
                   Wan(198.18.0.0/15 0.0.0.0/0, CAPACITY 8) -> Firewall(allow udp) -> CheckIPHeader)"));
  constexpr int kFrames = 5000;
  std::mt19937 random(2);  // NOLINT(cert-msc*): a failure must be repeatable.
  for (int round = 0; round < kFrames; ++round) {
    Bytes frame =
        Frame{.protocol = round % 4 == 0 ? kTcp : kUdp, .payload = rtp(0, Bytes(20))}.build();
    for (int flips = 0; flips < 3; ++flips) {
      frame[random() % frame.size()] = static_cast<uint8_t>(random());
    }
    frame.resize(round % 3 == 0 ? random() % frame.size() : frame.size());
    // On a copy of the exact size, the sanitizer sees any read past the end.
    Bytes exact = frame;
    const Headers headers = parse_headers(exact);
    ASSERT_LE(headers.payload_offset + headers.payload_bytes, exact.size());
    RtpPacket::parse(std::span(exact).subspan(headers.payload_offset, headers.payload_bytes));
    rig.send(frame);
  }
  const Json stats = rig.stats();
  int accounted = stats["packetsOut"];
  for (const int packets : stats["drops"]) {
    accounted += packets;
  }
  EXPECT_EQ(stats["packetsIn"], kFrames);
  EXPECT_EQ(accounted, kFrames);
}

}  // namespace scalims::testing
