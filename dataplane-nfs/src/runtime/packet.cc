#include "runtime/packet.hh"

#include <rte_errno.h>
#include <rte_mbuf.h>

#include <algorithm>

#include "runtime/dpdk.hh"

namespace scalims {
namespace {

/// The pool's cache hands out the buffer freed last, which is still in the processor's cache.
constexpr unsigned kCachedBuffers = 128;
/// The cache's overflow, and a batch for each of the 16 ports an instance may have.
constexpr size_t kWorkingBuffers = 1024;
constexpr size_t kPrivateBytes = RTE_ALIGN_CEIL(sizeof(Packet), size_t{RTE_CACHE_LINE_SIZE});

size_t buffer_bytes(size_t frame_bytes) {
  return sizeof(rte_mbuf) + kPrivateBytes + RTE_PKTMBUF_HEADROOM + frame_bytes;
}

}  // namespace

static_assert(std::is_trivially_destructible_v<Packet>, "freeing the mbuf ends the Packet");

void FreePacket::operator()(Packet* packet) const noexcept {
  rte_pktmbuf_free(packet->mbuf());
}

PacketPtr Packet::adopt(rte_mbuf* mbuf) {
  const std::span frame(rte_pktmbuf_mtod(mbuf, uint8_t*), rte_pktmbuf_data_len(mbuf));
  return PacketPtr(new (rte_mbuf_to_priv(mbuf)) Packet(mbuf, frame));
}

// rte_pktmbuf_pool_create keeps each buffer within a page, for DMA. Without huge pages that
// would nearly double the pool's size, and rule out jumbo frames.
PacketPool::PacketPool(size_t held_packets, size_t frame_bytes)
    : mempool_(nullptr, rte_mempool_free) {
  rte_pktmbuf_pool_private layout{
      .mbuf_data_room_size = static_cast<uint16_t>(RTE_PKTMBUF_HEADROOM + frame_bytes),
      .mbuf_priv_size = kPrivateBytes,
      .flags = 0};
  mempool_.reset(rte_mempool_create(
      unique_dpdk_name().c_str(), static_cast<unsigned>(held_packets + kWorkingBuffers),
      static_cast<unsigned>(buffer_bytes(frame_bytes)), kCachedBuffers, sizeof layout,
      rte_pktmbuf_pool_init, &layout, rte_pktmbuf_init, nullptr, SOCKET_ID_ANY,
      RTE_MEMPOOL_F_NO_IOVA_CONTIG | RTE_MEMPOOL_F_SP_PUT | RTE_MEMPOOL_F_SC_GET));
  if (!mempool_) {
    throw_dpdk_error("cannot allocate packet buffers", rte_errno);
  }
}

size_t PacketPool::heap_bytes(size_t held_packets, size_t frame_bytes) {
  constexpr size_t kBookkeepingBytesPerBuffer = 512;
  return (held_packets + kWorkingBuffers) *
         (buffer_bytes(frame_bytes) + kBookkeepingBytesPerBuffer);
}

PacketPtr PacketPool::copy_of(ByteView frame) {
  rte_mbuf* mbuf = rte_pktmbuf_alloc(mempool_.get());
  if (mbuf == nullptr || frame.size() > rte_pktmbuf_tailroom(mbuf)) {
    rte_pktmbuf_free(mbuf);
    return nullptr;
  }
  std::copy(frame.begin(), frame.end(),
            rte_pktmbuf_append(mbuf, static_cast<uint16_t>(frame.size())));
  return Packet::adopt(mbuf);
}

}  // namespace scalims
