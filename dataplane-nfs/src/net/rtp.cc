#include "net/rtp.hh"

namespace scalims {

std::optional<RtpPacket> RtpPacket::parse(std::span<uint8_t> datagram) {
  constexpr size_t kFixedHeaderBytes = 12;
  constexpr size_t kWordBytes = 4;
  if (datagram.size() < kFixedHeaderBytes || datagram[0] >> 6 != 2) {
    return std::nullopt;
  }
  // RFC 5761, section 4: these values of the second byte are RTCP packet types.
  if (datagram[1] >= 192 && datagram[1] <= 223) {
    return std::nullopt;
  }
  const bool padded = (datagram[0] & 0x20) != 0;
  const bool extended = (datagram[0] & 0x10) != 0;
  const size_t csrc_count = datagram[0] & 0x0fU;

  size_t header_bytes = kFixedHeaderBytes + kWordBytes * csrc_count;
  if (extended) {
    if (header_bytes + kWordBytes > datagram.size()) {
      return std::nullopt;
    }
    header_bytes += kWordBytes + kWordBytes * load_be16(datagram, header_bytes + 2);
  }
  const size_t padding_bytes = padded ? datagram.back() : 0;
  if ((padded && padding_bytes == 0) || header_bytes + padding_bytes > datagram.size()) {
    return std::nullopt;
  }
  return RtpPacket(datagram.first(header_bytes),
                   datagram.subspan(header_bytes, datagram.size() - header_bytes - padding_bytes));
}

}  // namespace scalims
