#pragma once

#include "runtime/runtime.hh"

namespace scalims {

/// Everything a runtime holds under a flow id, as bytes: the settings, and each element's state
/// for each flow. The runtime is not changed.
Bytes save_flows(Runtime& runtime, const FlowId& id);

struct LoadResult {
  /// Element states that carry on.
  size_t restored = 0;
  /// Element states left out because this graph has no element of the same name, class,
  /// arguments and state version. Such an element begins the flow afresh, under its own rules.
  size_t skipped = 0;
};

/// Replaces what a runtime holds under the snapshot's flow id. Throws StateError: with nothing
/// changed if the snapshot is damaged, with the id forgotten if it does not fit.
LoadResult load_flows(Runtime& runtime, ByteView snapshot);

}  // namespace scalims
