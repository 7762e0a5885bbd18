#include "backend/cpu/streaming.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/target.hpp"
#include "core/memory/array.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/streaming.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

/// Only whole cache lines can skip the fetch, so the ends are copied as usual.
void stream_bytes(std::uint8_t* out, const std::uint8_t* in, Index bytes) {
  const hn::ScalableTag<std::uint8_t> d;
  const auto to_next_line = static_cast<Index>(-reinterpret_cast<std::uintptr_t>(out) % kCacheLine);
  const Index head = kHasVectors ? std::min(bytes, to_next_line) : bytes;
  const Index tail = bytes - ((bytes - head) % kCacheLine);
  if (head > 0) std::memcpy(out, in, head);
  for (Index line = head; line < tail; line += kCacheLine) {
    for (std::size_t at = 0; at < kCacheLine; at += hn::MaxLanes(d)) {
      hn::Stream(hn::LoadU(d, in + line + at), d, out + line + at);
    }
  }
  if (tail < bytes) std::memcpy(out + tail, in + tail, bytes - tail);
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

StreamingWriter::~StreamingWriter() {
  if (streams_) hwy::FlushStream();
}

void StreamingWriter::write(void* destination, const void* block, Index bytes) const {
  static const auto past_cache = SPARSOR_FOR_TARGET(stream_bytes);
  if (streams_) {
    past_cache(static_cast<std::uint8_t*>(destination), static_cast<const std::uint8_t*>(block),
               bytes);
  } else if (bytes > 0) {
    std::memcpy(destination, block, bytes);
  }
}

}  // namespace sparsor::detail
#endif
