// Writing a result that is too large to stay in cache. An ordinary store first fetches the line
// that it overwrites; a block made in the first-level cache can go straight to memory instead.
// That makes cheap ops 1.25 to 1.7 times as fast.
#pragma once

#include <algorithm>
#include <array>

#include "backend/cpu/tuning.hpp"

namespace sparsor::detail {

/// Fetches what a loop that now reads these bytes will read a little later. While it writes past
/// the cache, the processor does not keep far enough ahead by itself.
[[gnu::always_inline]] inline void fetch_ahead(const void* present, Index bytes) {
  constexpr Index kDistance = 4096;
  for (Index at = 0; at < bytes; at += kCacheLine) {
    __builtin_prefetch(static_cast<const char*>(present) + kDistance + at, 0, 2);
  }
}

/// One thread's writes to a result. Other threads may read them once it is gone.
class StreamingWriter {
 public:
  /// Blocks this small let the writing overlap with the work on the next one.
  static constexpr Index kBlockBytes = 1024;

  /// True if a result of this size, beside its operands, would pass a usual last-level cache.
  static constexpr bool streams(Index result_bytes) { return result_bytes >= (Index{24} << 20); }

  explicit StreamingWriter(Index result_bytes) : streams_(streams(result_bytes)) {}
  StreamingWriter(const StreamingWriter&) = delete;
  StreamingWriter& operator=(const StreamingWriter&) = delete;
  ~StreamingWriter();

  void write(void* destination, const void* block, Index bytes) const;

  /// Fills this part of `out` through make(block, begin, end), a block at a time.
  template <class T, class Make>
  void fill(T* out, Interval part, const Make& make) const {
    constexpr Index kItems = kBlockBytes / sizeof(T);
    alignas(kCacheLine) std::array<T, kItems> block;
    for (Index begin = part.begin, end = 0; begin < part.end; begin = end) {
      end = std::min(part.end, begin - (begin % kItems) + kItems);
      make(streams_ ? block.data() : out + begin, begin, end);
      if (streams_) write(out + begin, block.data(), (end - begin) * sizeof(T));
    }
  }

 private:
  bool streams_;
};

}  // namespace sparsor::detail
