#pragma once

#include <cstdint>

namespace scalims {

/// A duration, or an instant counted from 1970. Elements get the time from their runtime and never
/// from a clock, so a capture replays the same way every time.
using Nanos = int64_t;

inline constexpr Nanos kMicrosecond = 1'000;
inline constexpr Nanos kMillisecond = 1'000'000;
inline constexpr Nanos kSecond = 1'000'000'000;
inline constexpr Nanos kNever = INT64_MAX;

}  // namespace scalims
