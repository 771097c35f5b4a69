#include "runtime/dpdk.hh"

#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_log.h>
#include <sched.h>

#include <stdexcept>
#include <utility>
#include <vector>

namespace scalims {
namespace {

std::string allowed_cpus() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) {
    throw_dpdk_error("cannot read the CPU affinity", errno);
  }
  std::string list;
  for (size_t cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) {
      list += (list.empty() ? "" : ",") + std::to_string(cpu);
    }
  }
  return list;
}

}  // namespace

void start_dpdk(size_t heap_bytes) {
  static bool started = false;
  if (std::exchange(started, true)) {
    return;
  }
  constexpr size_t kMebibyte = size_t{1} << 20;
  std::vector<std::string> options{"scalims-nf",
                                   "--no-huge",
                                   "--no-pci",
                                   "--no-shconf",
                                   "--no-telemetry",
                                   "--iova-mode=va",
                                   "--log-level=*:critical",
                                   "--lcores=0@(" + allowed_cpus() + ")",
                                   "-m" + std::to_string(heap_bytes / kMebibyte + 1)};
  std::vector<char*> argv;
  argv.reserve(options.size());
  for (std::string& option : options) {
    argv.push_back(option.data());
  }
  // DPDK's default stream copies every message to syslog.
  rte_openlog_stream(stderr);
  if (rte_eal_init(static_cast<int>(argv.size()), argv.data()) < 0) {
    throw_dpdk_error("cannot start DPDK", rte_errno);
  }
}

void throw_dpdk_error(const std::string& action, int error_number) {
  throw std::runtime_error(action + ": " + rte_strerror(error_number));
}

std::string unique_dpdk_name() {
  static unsigned count = 0;
  return "scalims" + std::to_string(count++);
}

}  // namespace scalims
