#pragma once

#include <cstddef>
#include <string>

namespace scalims {

/// Starts DPDK, unless it is started. It needs no root, no huge pages and no state shared with
/// other processes, and leaves the thread free to run on every core it could use before. Only the
/// part of `heap_bytes` that gets written to takes memory.
void start_dpdk(size_t heap_bytes);

/// Throws std::runtime_error for `action`, with DPDK's text for the error number.
[[noreturn]] void throw_dpdk_error(const std::string& action, int error_number);

/// DPDK's pools and tables need names that are unique within the process.
std::string unique_dpdk_name();

}  // namespace scalims
