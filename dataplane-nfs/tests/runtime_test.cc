#include "rig.hh"

namespace scalims::testing {
namespace {

RuntimeOptions with_flow_limit(size_t max_flows) {
  RuntimeOptions options;
  options.flow_limits.max_flows = max_flows;
  return options;
}

}  // namespace

TEST(Flows, NewFlowsPastTheLimitAreRefusedWhileOthersGoOn) {
  Rig rig(chain("Firewall(allow all)"), with_flow_limit(1024));
  for (uint16_t port = 0; port < 1024; ++port) {
    ASSERT_TRUE(rig.passes(Frame{.source_port = port}));
  }
  EXPECT_FALSE(rig.passes(Frame{.source_port = 2000}));
  EXPECT_TRUE(rig.passes(Frame{.source_port = 7}));
  EXPECT_EQ(rig.stats()["drops"]["flow-table-full"], 1);
  EXPECT_EQ(rig.stats()["overloadDrops"], 1);
  rig.forget();
  EXPECT_TRUE(rig.passes(Frame{.source_port = 2000}));
}

TEST(Flows, IdleFlowExpiresAndActiveOneStays) {
  Rig rig(chain(R"(Ids(alert 1 "ab"))"));
  rig.send_all({udp(bytes_of("a")), udp(bytes_of("x"), kOtherFlow)});
  rig.wait(119 * kSecond);
  rig.send(udp(bytes_of("a"), kOtherFlow));
  rig.wait(2 * kSecond);
  EXPECT_EQ(rig.stats()["flows"], 1);
  rig.send_all({udp(bytes_of("b")), udp(bytes_of("b"), kOtherFlow)});
  ASSERT_EQ(rig.alerts().size(), 1);
  EXPECT_EQ(rig.alerts()[0]["flow"], format_mac(kOtherFlow));
}

TEST(Flows, SettingOutlivesIdlenessAndAChangeOfAddress) {
  Rig rig(chain("Transcoder"));
  rig.set_codecs(R"(["PCMA"])");
  rig.send(udp(rtp(0, {0xff})));
  rig.wait(3600 * kSecond);
  EXPECT_EQ(rig.stats()["flows"], 0);
  EXPECT_THAT(rig.send(Frame{.source = "10.0.0.9", .payload = rtp(0, {0xff})}.build()),
              ElementsAre(Frame{.source = "10.0.0.9", .payload = rtp(8, {0xd5})}.build()));
}

TEST(Flows, ForgetEndsEveryFlowOfOneIdOnly) {
  Rig rig(chain("Firewall(allow all) -> Transcoder"));
  rig.send_all(
      {Frame{}.build(), Frame{.source_port = 1}.build(), Frame{.flow = kOtherFlow}.build()});
  EXPECT_EQ(rig.stats()["flows"], 3);
  EXPECT_EQ(rig.forget()["ok"], true);
  EXPECT_EQ(rig.forget()["ok"], true);
  EXPECT_EQ(rig.stats()["flows"], 1);
}

TEST(Flows, SettingsAreBoundedToo) {
  Rig rig(chain("Transcoder"), with_flow_limit(1));
  EXPECT_EQ(rig.set_codecs("[]")["ok"], true);
  EXPECT_EQ(rig.set_codecs("[]")["ok"], true);
  EXPECT_THAT(rig.set_codecs("[]", kOtherFlow).value("error", ""), StartsWith("too many flows"));
  rig.forget();
  EXPECT_EQ(rig.set_codecs("[]", kOtherFlow)["ok"], true);
}

TEST(Capacity, AdmitsOneSecondsWorthAtOnceAndThenTheRate) {
  Rig rig("FromPort(0) -> ToPort(0)", {.flow_limits = {}, .capacity_pps = 100});
  const std::vector burst(150, Frame{}.build());
  EXPECT_EQ(rig.send_all(burst).size(), 100);
  rig.wait(250 * kMillisecond);
  EXPECT_EQ(rig.send_all(burst).size(), 25);
  rig.wait(3600 * kSecond);
  EXPECT_EQ(rig.send_all(burst).size(), 100);
  EXPECT_EQ(rig.stats(), Json::parse(R"({"packetsIn":450, "packetsOut":225, "busyNanos":2250000000,
      "overloadDrops":225, "flows":0, "alerts":0, "drops":{"over-capacity":225}})"));
}

TEST(Capacity, RealBusyTimeIsReportedWhenItIsLarger) {
  Rig rig("FromPort(0) -> ToPort(0)", {.flow_limits = {}, .capacity_pps = 100});
  rig.send(Frame{}.build());
  rig.runtime().counters().busy_nanos = kSecond;
  EXPECT_EQ(rig.stats()["busyNanos"], kSecond);
}

TEST(Runtime, DiscardedAndUnreadPacketsAreCounted) {
  Rig rig("FromPort(0) -> Discard");
  rig.send_all(std::vector(2000, Frame{}.build()), 0);
  rig.send_all(std::vector(2000, Frame{}.build()), 1);
  EXPECT_EQ(rig.stats()["drops"], Json::parse(R"({"discarded":2000,"unread-port":2000})"));
}

}  // namespace scalims::testing
