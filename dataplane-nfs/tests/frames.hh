#pragma once

#include <string>
#include <string_view>

#include "net/headers.hh"

namespace scalims::testing {

inline constexpr FlowId kFlow{0x06, 0x01, 0, 0, 0, 0x2a};
inline constexpr FlowId kOtherFlow{0x06, 0x01, 0, 0, 0, 0x2b};
inline constexpr size_t kIpOffset = 14;
inline constexpr size_t kUdpOffset = 34;
inline constexpr size_t kUdpPayloadOffset = 42;

Bytes bytes_of(std::string_view text);
Bytes join(std::initializer_list<Bytes> parts);

/// An Ethernet frame for a test. It shares no checksum code with the product.
struct Frame {
  FlowId flow = kFlow;
  uint8_t protocol = kUdp;
  std::string source = "198.18.1.1";
  uint16_t source_port = 4000;
  std::string destination = "198.18.2.1";
  uint16_t destination_port = 5000;
  /// The IPv4 header's flags and fragment offset.
  uint16_t fragment = 0;
  bool udp_checksum = true;
  Bytes payload = bytes_of("hello");

  Bytes build() const;
};

Bytes udp(const Bytes& payload, const FlowId& flow = kFlow);
/// `second_byte` is the marker bit and the payload type.
Bytes rtp(uint8_t second_byte, const Bytes& media);
Bytes with_vlan_tag(Bytes frame);
Bytes arp_frame();

}  // namespace scalims::testing
