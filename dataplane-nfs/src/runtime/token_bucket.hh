#pragma once

#include <algorithm>

#include "net/time.hh"

namespace scalims {

/// Admits `per_second` events a second, in bursts of up to one second's worth. It starts full.
class TokenBucket {
 public:
  /// Keeps two seconds of credit within 64 bits.
  static constexpr int64_t kMaxPerSecond = 1'000'000'000;

  explicit TokenBucket(int64_t per_second) : per_second_(per_second), credit_(depth()) {}

  bool take(Nanos now) {
    const Nanos elapsed = std::clamp<Nanos>(now - refilled_at_, 0, kSecond);
    credit_ = std::min(depth(), credit_ + elapsed * per_second_);
    refilled_at_ = now;
    if (credit_ < kCreditPerToken) {
      return false;
    }
    credit_ -= kCreditPerToken;
    return true;
  }

 private:
  /// A nanosecond earns `per_second` units of credit, so nothing is ever rounded.
  static constexpr int64_t kCreditPerToken = kSecond;

  int64_t depth() const { return per_second_ * kCreditPerToken; }

  int64_t per_second_;
  int64_t credit_;
  Nanos refilled_at_ = 0;
};

}  // namespace scalims
