#include "rig.hh"

namespace scalims::testing {
namespace {

std::string one_link(const std::string& options) {
  return chain("Wan(198.18.1.0/24 198.18.2.0/24 " + options + ")");
}

std::vector<Bytes> numbered_frames(size_t count) {
  std::vector<Bytes> frames;
  frames.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    frames.push_back(udp(bytes_of(std::to_string(i))));
  }
  return frames;
}

}  // namespace

TEST(Wan, DelaysAnyIpv4PacketExactlyInBothDirections) {
  Rig rig(one_link("delay 108.5 ms"));
  const std::vector frames{Frame{.protocol = kTcp}.build(), Frame{.fragment = 185}.build(),
                           Frame{.source = "198.18.2.9", .destination = "198.18.1.9"}.build()};
  EXPECT_THAT(rig.send_all(frames), IsEmpty());
  EXPECT_THAT(rig.wait(108'500 * kMicrosecond - 1), IsEmpty());
  EXPECT_EQ(rig.wait(1), frames);
  EXPECT_EQ(rig.runtime().deadline(), kNever);
}

TEST(Wan, SlowLinkDoesNotHoldUpAFastOne) {
  Rig rig(one_link("delay 1s, 198.18.1.0/24 198.18.3.0/24 delay 500us"));
  const Bytes fast = Frame{.destination = "198.18.3.1"}.build();
  rig.send_all({Frame{}.build(), fast});
  EXPECT_THAT(rig.wait(kMillisecond), ElementsAre(fast));
}

TEST(Wan, JitterFillsItsRangeAndStaysInsideIt) {
  Rig rig(one_link("delay 10ms jitter 1ms"));
  std::set<Nanos> delays;
  for (const Bytes& frame : numbered_frames(200)) {
    rig.send(frame);
    delays.insert(rig.runtime().deadline() - rig.runtime().now());
    rig.wait(20 * kMillisecond);
  }
  EXPECT_THAT(*delays.begin(),
              ::testing::AllOf(::testing::Ge(9'000'000), ::testing::Lt(9'100'000)));
  EXPECT_THAT(*delays.rbegin(),
              ::testing::AllOf(::testing::Gt(10'900'000), ::testing::Le(11'000'000)));
}

TEST(Wan, HoldsEightThousandPacketsInOrderDespiteJitter) {
  Rig rig(one_link("delay 100ms jitter 50ms"));
  const auto frames = numbered_frames(8000);
  rig.send_all(frames);
  EXPECT_TRUE(rig.wait(kSecond) == frames);
}

TEST(Wan, FullQueueDropsTheNewestAsOverload) {
  Rig rig(one_link("delay 1ms, CAPACITY 2"));
  rig.send_all(numbered_frames(5));
  EXPECT_EQ(rig.wait(kSecond), numbered_frames(2));
  EXPECT_EQ(rig.stats()["drops"]["wan-queue-full"], 3);
  EXPECT_EQ(rig.stats()["overloadDrops"], 3);
}

TEST(Wan, LossHasItsRateAndFollowsTheSeed) {
  const auto frames = numbered_frames(2000);
  const auto survivors = [&](const std::string& seed) {
    return Rig(one_link("loss 10%, SEED " + seed)).send_all(frames);
  };
  const auto first = survivors("7");
  EXPECT_NEAR(static_cast<double>(first.size()), 1800, 50);
  EXPECT_TRUE(first == survivors("7"));
  EXPECT_FALSE(first == survivors("8"));
}

TEST(Wan, CutLinkAndMissingLinkAreCountedApart) {
  Rig rig(one_link("delay 1ms cut"));
  rig.send_all({Frame{}.build(), Frame{.destination = "198.18.9.1"}.build(), arp_frame()});
  EXPECT_THAT(rig.wait(kSecond), IsEmpty());
  EXPECT_EQ(rig.stats()["drops"], Json::parse(R"({"wan-cut":1,"wan-no-link":1,"not-ipv4":1})"));
}

TEST(Wan, PacketOutlivesTheFlowThatItLeftBehind) {
  Rig rig(chain("Transcoder -> Wan(0.0.0.0/0 0.0.0.0/0 delay 1ms) -> Firewall(allow udp)"));
  rig.send(Frame{}.build());
  rig.forget();
  EXPECT_THAT(rig.wait(kSecond), ElementsAre(Frame{}.build()));
}

TEST(Wan, ValueWithoutItsUnitOrOutOfRangeIsRefused) {
  for (const char* delay : {"26", "-1ms", "61s", "nanms", "1e3ms", "26min", ""}) {
    EXPECT_THAT(graph_error(one_link(std::string("delay ") + delay)),
                HasSubstr("expected a delay"));
  }
  EXPECT_THAT(graph_error(one_link("loss 0.1")), HasSubstr("a loss from 0% to 100%"));
  EXPECT_THAT(graph_error(one_link("loss 101%")), HasSubstr("a loss from 0% to 100%"));
  EXPECT_THAT(graph_error(one_link("delay 1ms delay 2ms")), HasSubstr("delay is given twice"));
}

}  // namespace scalims::testing
