#pragma once

#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "net/bytes.hh"

namespace scalims {

/// Saved flow state that cannot be loaded.
class StateError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A type whose bytes are its value: it can be copied as bytes, and has no padding.
template <class T>
concept PlainData = std::has_unique_object_representations_v<T> || std::is_empty_v<T>;

/// Writes saved flow state. Values are in the host's byte order.
class StateWriter {
 public:
  template <PlainData T>
  void put(const T& value) {
    if constexpr (!std::is_empty_v<T>) {
      bytes_.resize(bytes_.size() + sizeof value);
      std::memcpy(&bytes_[bytes_.size() - sizeof value], &value, sizeof value);
    }
  }

  /// Writes the length, then the bytes.
  void put_block(ByteView block) {
    put(static_cast<uint32_t>(block.size()));
    bytes_.insert(bytes_.end(), block.begin(), block.end());
  }

  const Bytes& bytes() const { return bytes_; }

 private:
  Bytes bytes_;
};

/// Reads what a StateWriter wrote, in the same order. Throws StateError past the end.
class StateReader {
 public:
  explicit StateReader(ByteView bytes) : rest_(bytes) {}

  template <PlainData T>
  T get() {
    T value{};
    if constexpr (!std::is_empty_v<T>) {
      std::memcpy(&value, take(sizeof value).data(), sizeof value);
    }
    return value;
  }

  ByteView get_block() { return take(get<uint32_t>()); }

  bool done() const { return rest_.empty(); }

 private:
  ByteView take(size_t count) {
    if (count > rest_.size()) {
      throw StateError("the saved flow state is cut short");
    }
    const ByteView taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }

  ByteView rest_;
};

}  // namespace scalims
