#pragma once

#include <optional>

#include "net/bytes.hh"

namespace scalims {

/// A view of an RTP packet (RFC 3550) through which it can be changed in place.
class RtpPacket {
 public:
  /// Empty for RTCP, and for anything whose version or lengths are not RTP's.
  static std::optional<RtpPacket> parse(std::span<uint8_t> datagram);

  uint8_t payload_type() const { return header_[1] & kPayloadTypeMask; }
  void set_payload_type(uint8_t type) {
    header_[1] = static_cast<uint8_t>((header_[1] & ~kPayloadTypeMask) | type);
  }

  /// The media alone: after the CSRCs and the extension, before the padding.
  std::span<uint8_t> payload() const { return payload_; }

 private:
  static constexpr uint8_t kPayloadTypeMask = 0x7f;

  RtpPacket(std::span<uint8_t> header, std::span<uint8_t> payload)
      : header_(header), payload_(payload) {}

  std::span<uint8_t> header_;
  std::span<uint8_t> payload_;
};

}  // namespace scalims
