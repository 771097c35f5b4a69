#pragma once

#include <string>

#include "runtime/counters.hh"
#include "runtime/packet.hh"

namespace scalims {

/// A Linux network interface that can be a port.
struct Interface {
  /// Throws, with the cause, if the interface is missing or down, or its MTU is too large.
  static Interface find(const std::string& name);

  /// The size of one slot of the port's rings, and so of a packet buffer.
  size_t slot_bytes() const;

  std::string name;
  size_t mtu_bytes = 0;
};

/// A DPDK af_packet port. It receives every frame that arrives on its interface, and none that
/// leaves by it.
class Port {
 public:
  Port(Interface interface, PacketPool& pool);
  Port(const Port&) = delete;
  Port& operator=(const Port&) = delete;
  ~Port();

  /// Readable while frames are waiting.
  int descriptor() const { return socket_; }

  /// Fills an empty batch with waiting frames.
  void receive(Batch& batch) const;
  void transmit(Batch& batch, Counters& counters) const;

  /// The frames that found the receive ring full since the last call.
  uint64_t take_ring_drops() const;

  /// An interface that goes down leaves an error that wakes poll() until it is read.
  void clear_error() const;

  /// Throws if the interface has been deleted. The port would stay silent for ever.
  void require_present() const;

 private:
  size_t ring_slots() const;
  void start(PacketPool& pool) const;
  void discard_waiting() const;

  Interface interface_;
  uint16_t id_ = 0;
  /// The driver owns it.
  int socket_ = -1;
};

}  // namespace scalims
