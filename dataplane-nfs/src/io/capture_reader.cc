#include "io/capture_reader.hh"

#include <pcap/pcap.h>

#include <array>
#include <stdexcept>

#include "net/headers.hh"

namespace scalims {

CaptureReader::CaptureReader(std::string path)
    : path_(std::move(path)), capture_(nullptr, pcap_close) {
  std::array<char, PCAP_ERRBUF_SIZE> error{};
  capture_.reset(pcap_open_offline_with_tstamp_precision(path_.c_str(), PCAP_TSTAMP_PRECISION_NANO,
                                                         error.data()));
  if (!capture_) {
    const std::string cause = error.data();
    throw std::runtime_error(cause.starts_with(path_ + ": ") ? cause : path_ + ": " + cause);
  }
  switch (const int link_type = pcap_datalink(capture_.get())) {
    case DLT_EN10MB:
      break;
    case DLT_LINUX_SLL:
      foreign_header_ = {.bytes = 16, .type_offset = 14};
      break;
    case DLT_LINUX_SLL2:
      foreign_header_ = {.bytes = 20, .type_offset = 0};
      break;
    case DLT_NULL:
    case DLT_LOOP:
      foreign_header_ = {.bytes = 4, .type_offset = std::nullopt};
      break;
    case DLT_RAW:
    case DLT_IPV4:
      foreign_header_ = {.bytes = 0, .type_offset = std::nullopt};
      break;
    default:
      throw std::runtime_error(path_ + ": the link type is " +
                               pcap_datalink_val_to_description_or_dlt(link_type) +
                               "; expected Ethernet, Linux cooked, loopback or raw IP");
  }
}

std::optional<CaptureReader::Record> CaptureReader::next() {
  pcap_pkthdr* header = nullptr;
  const uint8_t* data = nullptr;
  const int status = pcap_next_ex(capture_.get(), &header, &data);
  if (status == PCAP_ERROR_BREAK) {
    return std::nullopt;
  }
  ++records_;
  // pcapng can hold times that neither Nanos nor the output file can.
  if (status != 1 || header->ts.tv_sec < 0 || header->ts.tv_sec > UINT32_MAX) {
    throw std::runtime_error(path_ + ": packet " + std::to_string(records_) + ": " +
                             (status != 1 ? pcap_geterr(capture_.get()) : "impossible timestamp"));
  }
  const ByteView captured(data, header->caplen);
  return Record{
      .time = header->ts.tv_sec * kSecond + header->ts.tv_usec,  // Nanoseconds, as asked for.
      .frame = foreign_header_ ? as_ethernet(captured, *foreign_header_) : captured,
      .truncated = header->caplen < header->len,
  };
}

ByteView CaptureReader::as_ethernet(ByteView captured, const LinkHeader& header) {
  constexpr uint16_t kEtherTypeIpv6 = 0x86dd;
  frame_.assign(kEthernetHeaderBytes, 0);
  if (captured.size() > header.bytes) {
    const ByteView packet = captured.subspan(header.bytes);
    const uint16_t by_version = packet[0] >> 4 == 6 ? kEtherTypeIpv6 : kEtherTypeIpv4;
    store_be16(frame_, kEtherTypeOffset,
               header.type_offset ? load_be16(captured, *header.type_offset) : by_version);
    frame_.insert(frame_.end(), packet.begin(), packet.end());
  }
  return frame_;
}

}  // namespace scalims
