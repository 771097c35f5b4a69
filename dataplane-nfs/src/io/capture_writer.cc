#include "io/capture_writer.hh"

#include <pcap/pcap.h>
#include <sys/stat.h>

#include <array>
#include <atomic>
#include <climits>
#include <csignal>
#include <cstdlib>

#include "io/descriptor.hh"

namespace scalims {
namespace {

std::atomic<const char*> current_draft = nullptr;

extern "C" void remove_draft_and_die(int signal_number) {
  if (const char* path = current_draft) {
    unlink(path);
  }
  _exit(128 + signal_number);
}

/// So that a symbolic link is written through and not replaced.
std::string resolve_links(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return realpath(path.c_str(), resolved.data()) == nullptr ? path : resolved.data();
}

}  // namespace

CaptureWriter::Draft::Draft(std::string target)
    : target_(std::move(target)), path_(target_ + ".part-XXXXXX") {
  const Descriptor file(check_system(mkstemp(path_.data()), target_));
  current_draft = path_.c_str();
  for (const int signal_number : {SIGHUP, SIGINT, SIGPIPE, SIGTERM}) {
    static_cast<void>(std::signal(signal_number, remove_draft_and_die));
  }
  // mkstemp makes the file private. Give it the mode of the file it replaces, or the usual one.
  const mode_t mask = umask(0);
  umask(mask);
  struct stat replaced {};
  const bool replaces = stat(target_.c_str(), &replaced) == 0;
  fchmod(file.get(), replaces ? replaced.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask);
}

CaptureWriter::Draft::~Draft() {
  unlink(path_.c_str());
  current_draft = nullptr;
}

void CaptureWriter::Draft::publish() const {
  check_system(std::rename(path_.c_str(), target_.c_str()), target_);
}

CaptureWriter::CaptureWriter(std::string path)
    : path_(std::move(path)),
      format_(pcap_open_dead(DLT_EN10MB, UINT16_MAX), pcap_close),
      file_(nullptr, pcap_dump_close) {
  struct stat status {};
  if (stat(path_.c_str(), &status) != 0 || S_ISREG(status.st_mode)) {
    draft_ = std::make_unique<Draft>(resolve_links(path_));
  }
  file_.reset(pcap_dump_open(format_.get(), (draft_ ? draft_->path() : path_).c_str()));
  if (!file_) {
    throw std::runtime_error(pcap_geterr(format_.get()));
  }
}

void CaptureWriter::write(Nanos time, ByteView frame) {
  const auto size = static_cast<uint32_t>(frame.size());
  const pcap_pkthdr header{
      .ts = {.tv_sec = time / kSecond, .tv_usec = time % kSecond / kMicrosecond},
      .caplen = size,
      .len = size};
  pcap_dump(reinterpret_cast<uint8_t*>(file_.get()), &header, frame.data());
  if (std::ferror(pcap_dump_file(file_.get())) != 0) {
    check_system(-1, path_);
  }
}

void CaptureWriter::commit() {
  check_system(pcap_dump_flush(file_.get()), path_);
  file_.reset();
  if (draft_) {
    draft_->publish();
  }
}

}  // namespace scalims
