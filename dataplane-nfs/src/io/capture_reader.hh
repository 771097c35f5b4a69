#pragma once

#include <memory>
#include <optional>
#include <string>

#include "net/bytes.hh"
#include "net/time.hh"

struct pcap;

namespace scalims {

/// Reads a pcap or pcapng file as Ethernet frames. Packets captured without an Ethernet header
/// get one whose addresses are zero. Errors are thrown as "FILE: cause".
class CaptureReader {
 public:
  struct Record {
    Nanos time = 0;
    /// Valid until the next record is read.
    ByteView frame;
    /// The capture holds only the start of the packet.
    bool truncated = false;
  };

  explicit CaptureReader(std::string path);

  /// Empty at the end of the file.
  std::optional<Record> next();

 private:
  /// What stands before the network layer in each record.
  struct LinkHeader {
    size_t bytes = 0;
    /// Where it holds the EtherType. Without one, the IP version tells.
    std::optional<size_t> type_offset;
  };

  ByteView as_ethernet(ByteView captured, const LinkHeader& header);

  std::string path_;
  std::unique_ptr<pcap, void (*)(pcap*)> capture_;
  /// Empty for Ethernet.
  std::optional<LinkHeader> foreign_header_;
  Bytes frame_;
  uint64_t records_ = 0;
};

}  // namespace scalims
