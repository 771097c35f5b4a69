#include <set>

#include "elements/catalog.hh"
#include "elements/stream_matcher.hh"
#include "net/text.hh"
#include "runtime/flow_element.hh"

namespace scalims {
namespace {

constexpr size_t kMaxSignatures = 10'000;
constexpr size_t kMaxSignatureBytes = 1024;

/// Reads Snort's content notation: text, with hexadecimal bytes between bars.
std::string read_content(Argument& argument) {
  const std::string_view text = argument.quoted("a signature");
  std::string bytes;
  bool in_hex = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '|') {
      in_hex = !in_hex;
    } else if (!in_hex) {
      bytes += text[i];
    } else if (text[i] != ' ') {
      const auto byte = parse_hex_byte(text.substr(i++, 2));
      if (!byte) {
        argument.reject("pairs of hexadecimal digits between bars");
      }
      bytes += static_cast<char>(*byte);
    }
  }
  if (in_hex) {
    argument.reject("a closing bar (a bar itself is written |7c|)");
  }
  if (bytes.empty() || bytes.size() > kMaxSignatureBytes) {
    argument.reject("a signature of 1 to " + std::to_string(kMaxSignatureBytes) + " bytes");
  }
  return bytes;
}

struct IdsState {
  static constexpr uint32_t kVersion = 1;
  StreamMatcher::StreamId stream;
};

class Ids final : public FlowElement<IdsState> {
 public:
  explicit Ids(Arguments& arguments) : matcher_(read_signatures(arguments, actions_)) {}

 private:
  struct Action {
    uint32_t sid;
    bool drop;
  };

  /// Adds to `actions` one entry for each pattern of the result, in the same order.
  static StreamMatcher read_signatures(Arguments& arguments, std::vector<Action>& actions) {
    std::vector<StreamMatcher::Pattern> patterns;
    std::set<uint32_t> sids;
    for (Argument& argument : arguments.list(R"(a signature, such as alert 1 "text")")) {
      if (patterns.size() == kMaxSignatures) {
        argument.fail("at most " + std::to_string(kMaxSignatures) + " signatures are allowed");
      }
      const bool drop = argument.accept("drop");
      if (!drop && !argument.accept("alert")) {
        argument.fail_expecting("'alert' or 'drop'");
      }
      const auto sid = static_cast<uint32_t>(argument.number("a sid", 1, UINT32_MAX));
      if (!sids.insert(sid).second) {
        argument.fail("sid " + std::to_string(sid) + " is used twice");
      }
      actions.push_back({sid, drop});
      patterns.push_back({read_content(argument), argument.accept("nocase")});
      argument.finish();
    }
    try {
      return StreamMatcher(patterns);
    } catch (const std::runtime_error& error) {
      arguments.fail(error.what());
    }
  }

  IdsState begin(const FlowKey& /*key*/) override { return {matcher_.open()}; }
  void end(IdsState& state) override { matcher_.close(state.stream); }

  void save(const IdsState& state, StateWriter& out) const override {
    matcher_.save(state.stream, out);
  }

  void load(IdsState& state, StateReader& in) override { state.stream = matcher_.load(in); }

  Verdict process(Packet& packet, IdsState& state, const FlowSettings& /*settings*/) override {
    const auto rtp = packet.rtp();
    Verdict verdict = kPass;
    for (const unsigned match :
         matcher_.scan(state.stream, rtp ? rtp->payload() : packet.payload())) {
      const Action& action = actions_[match];
      runtime().raise({.sid = action.sid, .dropped = action.drop, .flow = packet.headers().key});
      if (action.drop) {
        verdict = Drop::kIdsSignature;
      }
    }
    return verdict;
  }

  std::vector<Action> actions_;
  StreamMatcher matcher_;
};

}  // namespace

const ElementClass kIds{
    .name = "Ids",
    .shape = Shape::kFilter,
    .manual =
        R"(Looks for signatures in the payloads of each flow, taken as one stream, so a signature that
is split over several packets is found. Of an RTP packet it reads the media alone, without
header and padding.

Each argument is `alert SID "CONTENT"` or `drop SID "CONTENT"`, with an optional `nocase`
after it. The sid is a number that no other signature has. In the content, bytes between
bars are hexadecimal, as in Snort. The limits are 10,000 signatures of 1,024 bytes.

A packet raises one alert for each signature that it completes. `drop` also drops that
packet; the rest of the flow goes on.

Payloads are read in arrival order. TCP segments and IP fragments are not reassembled, and
what is not well-formed IPv4 passes unread.)",
    .example = R"(Ids(alert 1001 "EVIL-PAYLOAD", drop 1002 "other|0d 0a|bytes" nocase))",
    .create = create_element<Ids>,
};

}  // namespace scalims
