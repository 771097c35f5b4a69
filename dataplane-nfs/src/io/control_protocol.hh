#pragma once

#include <string>
#include <string_view>

#include "runtime/runtime.hh"

namespace scalims {

/// Carries out one control request and returns its reply: one line of JSON, without the newline.
/// A request that gets an error changes nothing.
std::string answer_request(Runtime& runtime, std::string_view request);

/// The reply to `stats`.
std::string format_statistics(Runtime& runtime);

}  // namespace scalims
