#include "runtime/snapshot.hh"

#include "rig.hh"
#include "runtime/state_stream.hh"

namespace scalims::testing {
namespace {

constexpr const char* kWholeChain = R"(FromPort(0)
  -> Firewall(deny src port 6666, allow udp) -> Ids(alert 1001 "EVIL-PAYLOAD") -> Transcoder
  -> ToPort(0))";

LoadResult copy_flows(Rig& from, Rig& to) {
  return load_flows(to.runtime(), save_flows(from.runtime(), kFlow));
}

}  // namespace

TEST(Snapshot, SignatureSplitAcrossTwoInstancesIsFound) {
  Rig first(kWholeChain);
  Rig second(kWholeChain);
  // This flow takes the stream handle that the moving flow has in the first instance.
  second.send(udp(bytes_of("unrelated"), kOtherFlow));
  first.send(udp(rtp(0, bytes_of("EVIL-"))));
  EXPECT_EQ(copy_flows(first, second).restored, 3);
  second.send(udp(rtp(0, bytes_of("PAYLOAD")), kOtherFlow));
  EXPECT_THAT(second.alerts(), IsEmpty());
  second.send(udp(rtp(0, bytes_of("PAYLOAD"))));
  EXPECT_EQ(second.alerts().size(), 1);
}

TEST(Snapshot, SavingDoesNotDisturbTheFlow) {
  Rig rig(kWholeChain);
  rig.send(udp(bytes_of("EVIL-")));
  EXPECT_EQ(save_flows(rig.runtime(), kFlow), save_flows(rig.runtime(), kFlow));
  rig.send(udp(bytes_of("PAYLOAD")));
  EXPECT_EQ(rig.alerts().size(), 1);
}

TEST(Snapshot, FirewallVerdictsMoveWithTheirFlows) {
  Rig first(kWholeChain);
  Rig second(kWholeChain);
  first.send_all({Frame{}.build(), Frame{.source_port = 6666}.build()});
  // The denied flow never reached the two later elements.
  EXPECT_EQ(copy_flows(first, second).restored, 4);
  EXPECT_EQ(second.stats()["flows"], 2);
  EXPECT_TRUE(second.passes(Frame{}));
  EXPECT_FALSE(second.passes(Frame{.source_port = 6666}));
}

TEST(Snapshot, TranscoderGoesOnWithTheFlowsSetting) {
  Rig first(kWholeChain);
  Rig second(kWholeChain);
  first.set_codecs(R"(["PCMA"])");
  const auto converted = first.send(udp(rtp(0, {0xff})));
  copy_flows(first, second);
  EXPECT_THAT(converted, ElementsAre(udp(rtp(8, {0xd5}))));
  EXPECT_EQ(second.send(udp(rtp(0, {0xff}))), converted);
}

TEST(Snapshot, ElementWithOtherRulesJudgesTheFlowAfresh) {
  Rig first(kWholeChain);
  Rig second(chain(R"(CheckIPHeader -> Ids(alert 1001 "EVIL-PAYLOAD") -> Firewall(deny all))"));
  first.send(udp(bytes_of("EVIL-")));
  const LoadResult result = copy_flows(first, second);
  EXPECT_EQ(result.restored, 1);
  EXPECT_EQ(result.skipped, 2);
  EXPECT_FALSE(second.passes(udp(bytes_of("PAYLOAD"))));
  EXPECT_EQ(second.alerts().size(), 1);
}

TEST(Snapshot, DamagedSnapshotIsRefusedAndChangesNothing) {
  Rig rig(kWholeChain);
  rig.send(udp(bytes_of("EVIL-")));
  const Bytes good = save_flows(rig.runtime(), kFlow);
  for (size_t i = 0; i < good.size(); ++i) {
    Bytes flipped = good;
    flipped[i] ^= 1;
    EXPECT_THROW(load_flows(rig.runtime(), flipped), StateError) << i;
    EXPECT_THROW(load_flows(rig.runtime(), std::span(good).first(i)), StateError) << i;
  }
  EXPECT_EQ(save_flows(rig.runtime(), kFlow), good);
}

TEST(Snapshot, FlowsThatDoNotAllFitLeaveNoneBehind) {
  Rig first(kWholeChain);
  Rig second(kWholeChain, {.flow_limits = {.max_flows = 1}, .capacity_pps = {}});
  first.send_all({Frame{}.build(), Frame{.source_port = 1}.build()});
  EXPECT_THROW(copy_flows(first, second), StateError);
  EXPECT_EQ(second.stats()["flows"], 0);
}

}  // namespace scalims::testing
