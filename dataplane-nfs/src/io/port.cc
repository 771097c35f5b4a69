#include "io/port.hh"

#include <linux/if_packet.h>
#include <net/if.h>
#include <rte_bus_vdev.h>
#include <rte_ethdev.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>
#include <bit>

#include "io/descriptor.hh"
#include "net/text.hh"
#include "runtime/dpdk.hh"

namespace {

int newest_ring_socket = -1;

}  // namespace

// The af_packet driver has two habits that no option changes, so the linker's --wrap sends its
// setsockopt calls here. It keeps its socket to itself, and we must block on that socket. And it
// joins a fanout group even with one queue, in which the kernel reassembles IP fragments into
// frames too long to forward.
// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, readability-identifier-naming)
extern "C" int __real_setsockopt(int socket, int level, int option, const void* value,
                                 socklen_t size);

extern "C" int __wrap_setsockopt(int socket, int level, int option, const void* value,
                                 socklen_t size) {
  if (level == SOL_PACKET && option == PACKET_RX_RING) {
    newest_ring_socket = socket;
  }
  if (level == SOL_PACKET && option == PACKET_FANOUT) {
    return 0;
  }
  return __real_setsockopt(socket, level, option, value, size);
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, readability-identifier-naming)

namespace scalims {
namespace {

constexpr size_t kMaxMtuBytes = 16'000;
/// With the usual MTU, 2,048 frames each way: enough to ride out a long wait for a processor.
constexpr size_t kRingBytes = size_t{4} << 20;
constexpr size_t kRingBlockBytes = size_t{64} << 10;

}  // namespace

Interface Interface::find(const std::string& name) {
  const std::string subject = "port " + quote(name);
  // DPDK would read these characters as the syntax of its device options.
  if (name.size() >= IFNAMSIZ || name.find_first_of(",=[]") != std::string::npos ||
      if_nametoindex(name.c_str()) == 0) {
    throw std::runtime_error(subject + ": no such network interface");
  }
  const Descriptor probe(check_system(socket(AF_UNIX, SOCK_DGRAM, 0), subject));
  ifreq request{};
  name.copy(request.ifr_name, name.size());
  check_system(ioctl(probe.get(), SIOCGIFFLAGS, &request), subject);
  if ((request.ifr_flags & IFF_UP) == 0) {
    throw std::runtime_error(subject + ": the interface is down");
  }
  check_system(ioctl(probe.get(), SIOCGIFMTU, &request), subject);
  const auto mtu_bytes = static_cast<size_t>(request.ifr_mtu);
  if (mtu_bytes > kMaxMtuBytes) {
    throw std::runtime_error(subject + ": the MTU is over " + std::to_string(kMaxMtuBytes));
  }
  return {name, mtu_bytes};
}

size_t Interface::slot_bytes() const {
  constexpr size_t kSlotAndEthernetHeaderBytes = 96;
  constexpr size_t kMinSlotBytes = 2048;
  return std::max(kMinSlotBytes, std::bit_ceil(mtu_bytes + kSlotAndEthernetHeaderBytes));
}

Port::Port(Interface interface, PacketPool& pool) : interface_(std::move(interface)) {
  const std::string device = "net_af_packet_" + unique_dpdk_name();
  const std::string options = "iface=" + interface_.name +
                              ",blocksz=" + std::to_string(kRingBlockBytes) +
                              ",framesz=" + std::to_string(interface_.slot_bytes()) +
                              ",framecnt=" + std::to_string(ring_slots());
  if (rte_vdev_init(device.c_str(), options.c_str()) != 0 ||
      rte_eth_dev_get_port_by_name(device.c_str(), &id_) != 0) {
    throw std::runtime_error("port " + quote(interface_.name) +
                             ": cannot open a packet socket; that needs root, or CAP_NET_RAW and "
                             "CAP_IPC_LOCK");
  }
  socket_ = newest_ring_socket;
  start(pool);
  discard_waiting();
}

Port::~Port() {
  rte_eth_dev_stop(id_);
  rte_eth_dev_close(id_);
}

size_t Port::ring_slots() const {
  return kRingBytes / interface_.slot_bytes();
}

void Port::start(PacketPool& pool) const {
  const std::string action = "cannot start port " + quote(interface_.name);
  const auto check = [&](int status) {
    if (status < 0) {
      throw_dpdk_error(action, -status);
    }
  };
  const rte_eth_conf defaults{};
  const auto any_node = static_cast<unsigned>(SOCKET_ID_ANY);
  check(rte_eth_dev_configure(id_, 1, 1, &defaults));
  check(rte_eth_rx_queue_setup(id_, 0, 0, any_node, nullptr, pool.mempool()));
  check(rte_eth_tx_queue_setup(id_, 0, 0, any_node, nullptr));
  check(rte_eth_dev_start(id_));

  const int yes = 1;
  check_system(setsockopt(socket_, SOL_PACKET, PACKET_IGNORE_OUTGOING, &yes, sizeof yes), action);
  // Destination addresses are flow ids. Unlike the driver's promiscuous mode, this one ends with
  // the socket, however the process ends.
  packet_mreq membership{};
  membership.mr_ifindex = static_cast<int>(if_nametoindex(interface_.name.c_str()));
  membership.mr_type = PACKET_MR_PROMISC;
  check_system(
      setsockopt(socket_, SOL_PACKET, PACKET_ADD_MEMBERSHIP, &membership, sizeof membership),
      action);
}

// The driver's socket listens on every interface until it is bound, so the ring may start with
// copies of other instances' packets. Forwarding them would duplicate them.
void Port::discard_waiting() const {
  for (size_t batches = 0; batches < ring_slots() / Batch::kCapacity; ++batches) {
    Batch stale;
    receive(stale);
  }
  take_ring_drops();
}

void Port::receive(Batch& batch) const {
  std::array<rte_mbuf*, Batch::kCapacity> mbufs{};
  const uint16_t received = rte_eth_rx_burst(id_, 0, mbufs.data(), Batch::kCapacity);
  for (rte_mbuf* mbuf : std::span(mbufs).first(received)) {
    batch.add(Packet::adopt(mbuf));
  }
}

void Port::transmit(Batch& batch, Counters& counters) const {
  std::array<rte_mbuf*, Batch::kCapacity> mbufs{};
  uint16_t offered = 0;
  for (PacketPtr& packet : batch) {
    // The kernel would drop such a frame without telling anyone.
    const size_t tag_bytes = has_vlan_tag(packet->frame()) ? kVlanTagBytes : 0;
    if (packet->frame().size() > kEthernetHeaderBytes + tag_bytes + interface_.mtu_bytes) {
      counters.count(Drop::kFrameTooLong);
    } else {
      mbufs[offered++] = packet.release()->mbuf();
    }
  }
  const uint16_t sent = rte_eth_tx_burst(id_, 0, mbufs.data(), offered);
  const auto refused = static_cast<unsigned>(offered - sent);
  rte_pktmbuf_free_bulk(mbufs.data() + sent, refused);
  counters.packets_out += sent;
  counters.count(Drop::kTransmitRingFull, refused);
}

uint64_t Port::take_ring_drops() const {
  tpacket_stats statistics{};
  socklen_t size = sizeof statistics;
  getsockopt(socket_, SOL_PACKET, PACKET_STATISTICS, &statistics, &size);
  return statistics.tp_drops;
}

void Port::clear_error() const {
  int error = 0;
  socklen_t size = sizeof error;
  getsockopt(socket_, SOL_SOCKET, SO_ERROR, &error, &size);
}

void Port::require_present() const {
  sockaddr_ll bound{};
  socklen_t size = sizeof bound;
  if (getsockname(socket_, reinterpret_cast<sockaddr*>(&bound), &size) != 0 ||
      bound.sll_ifindex < 0) {
    throw std::runtime_error("port " + quote(interface_.name) + ": the interface was deleted");
  }
}

}  // namespace scalims
