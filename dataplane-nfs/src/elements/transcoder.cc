#include "elements/catalog.hh"
#include "runtime/flow_element.hh"

// spandsp's headers depend on this order, and define macros that break headers after them.
// clang-format off
#include <spandsp/telephony.h>
#include <spandsp/bit_operations.h>
#include <spandsp/g711.h>
// clang-format on

namespace scalims {
namespace {

/// From one G.711 law to the other. A table spares each sample a call into the library.
struct LawConversion {
  LawConversion(Codec source, Codec target, uint8_t (*convert)(uint8_t))
      : from(source), to(target) {
    for (size_t code = 0; code < table.size(); ++code) {
      table[code] = convert(static_cast<uint8_t>(code));
    }
  }

  bool applies(const RtpPacket& rtp, CodecSet accepted) const {
    return rtp.payload_type() == static_cast<uint8_t>(from) && !accepted.contains(from) &&
           accepted.contains(to);
  }

  void apply(RtpPacket& rtp) const {
    for (uint8_t& sample : rtp.payload()) {
      sample = table[sample];
    }
    rtp.set_payload_type(static_cast<uint8_t>(to));
  }

  Codec from;
  Codec to;
  std::array<uint8_t, 256> table{};
};

/// G.711 has no memory. The flow serves only to find its settings.
struct TranscoderState {
  static constexpr uint32_t kVersion = 1;
};

class Transcoder final : public FlowElement<TranscoderState> {
 public:
  explicit Transcoder(Arguments& arguments) {
    if (auto codecs = arguments.keyword("CODECS")) {
      constexpr std::string_view kExpected = "PCMU or PCMA";
      do {
        if (!default_codecs_.add(codecs->word(kExpected))) {
          codecs->reject(kExpected);
        }
      } while (!codecs->done());
    }
  }

 private:
  Verdict process(Packet& packet, TranscoderState& /*state*/,
                  const FlowSettings& settings) override {
    auto rtp = packet.rtp();
    const CodecSet accepted = settings.codecs.value_or(default_codecs_);
    for (const LawConversion& conversion : conversions_) {
      if (rtp && conversion.applies(*rtp, accepted)) {
        conversion.apply(*rtp);
        refresh_udp_checksum(packet.frame(), packet.headers());
        break;
      }
    }
    return kPass;
  }

  CodecSet default_codecs_;
  std::array<LawConversion, 2> conversions_{
      LawConversion(Codec::kPcmu, Codec::kPcma, ulaw_to_alaw),
      LawConversion(Codec::kPcma, Codec::kPcmu, alaw_to_ulaw),
  };
};

}  // namespace

const ElementClass kTranscoder{
    .name = "Transcoder",
    .shape = Shape::kThrough,
    .manual =
        R"(Converts RTP between PCMU (payload type 0) and PCMA (payload type 8). The flow's `codecs`
setting lists what the receiver accepts. A packet whose law is not in the list is converted
if the other law is. Only the samples, the payload type and the UDP checksum change.

Everything else passes unchanged: other payload types, RTCP, fragments, what is not RTP, and
flows with no setting.

| Keyword | Default | Meaning |
|---|---|---|
| `CODECS NAME...` | none | The list for flows that have no setting: `PCMU`, `PCMA` or both. |)",
    .example = "Transcoder(CODECS PCMA)",
    .create = create_element<Transcoder>,
};

}  // namespace scalims
