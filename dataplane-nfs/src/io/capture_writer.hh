#pragma once

#include <memory>
#include <string>

#include "net/bytes.hh"
#include "net/time.hh"

struct pcap;
struct pcap_dumper;

namespace scalims {

/// Writes Ethernet frames to a pcap file, all or nothing: the file gets its name in commit(), and
/// until then a file of that name is untouched. A device or a pipe is written directly.
class CaptureWriter {
 public:
  explicit CaptureWriter(std::string path);

  void write(Nanos time, ByteView frame);
  void commit();

 private:
  /// A file that is removed unless it is renamed, even if a signal ends the process. There is one
  /// at a time.
  class Draft {
   public:
    explicit Draft(std::string target);
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;
    ~Draft();

    const std::string& path() const { return path_; }
    void publish() const;

   private:
    std::string target_;
    std::string path_;
  };

  std::string path_;
  std::unique_ptr<Draft> draft_;
  std::unique_ptr<pcap, void (*)(pcap*)> format_;
  std::unique_ptr<pcap_dumper, void (*)(pcap_dumper*)> file_;
};

}  // namespace scalims
