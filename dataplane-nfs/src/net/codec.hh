#pragma once

#include <cstdint>
#include <string_view>

#include "net/text.hh"

namespace scalims {

/// The codecs that can be converted. Each value is the static RTP payload type of RFC 3551.
enum class Codec : uint8_t { kPcmu = 0, kPcma = 8 };

class CodecSet {
 public:
  /// Adds a codec by its SDP name. False, and no change, if it is not one that can be converted.
  bool add(std::string_view name) {
    const uint32_t named = (equal_ignoring_case(name, "PCMU") ? bit(Codec::kPcmu) : 0) |
                           (equal_ignoring_case(name, "PCMA") ? bit(Codec::kPcma) : 0);
    bits_ |= named;
    return named != 0;
  }

  bool contains(Codec codec) const { return (bits_ & bit(codec)) != 0; }

 private:
  static uint32_t bit(Codec codec) { return 1U << static_cast<unsigned>(codec); }

  uint32_t bits_ = 0;
};

}  // namespace scalims
