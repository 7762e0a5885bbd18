// Counting flags as bytes. Special case: it is twice as fast as summing them as integers, and
// for a mask in cache over ten times.
#include <atomic>
#include <numeric>

#include "backend/cpu/block_reader.hpp"
#include "backend/reduce.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

Index count_set(const std::uint8_t* flags, Index count) {
  std::array<std::uint8_t, 64> lanes{};
  static_assert(8 * kBlock / std::ssize(lanes) <= UINT8_MAX);
  Index i = 0;
  for (; i + std::ssize(lanes) <= count; i += std::ssize(lanes)) {
    for (Index lane = 0; lane < std::ssize(lanes); ++lane) lanes[lane] += flags[i + lane];
  }
  return std::accumulate(flags + i, flags + count, std::accumulate(lanes.begin(), lanes.end(), 0));
}

}  // namespace

void backend::count_nonzero(const Strided& x, const Strided& out) {
  const Index length = x.size / out.size;
  std::fill_n(out.as<Index>(), out.size, 0);
  parallel_for(x.size, 4 * kGrain, [&](Index begin, Index end) {
    BlockReader reader(x, DType::boolean);
    for (Index line = begin / length; begin < end; ++line) {
      Index total = 0;
      for (const Index stop = std::min(end, (line + 1) * length); begin < stop;) {
        const Index count = std::min(8 * kBlock, stop - begin);
        total += count_set(static_cast<const std::uint8_t*>(reader.read(begin, count)), count);
        begin += count;
      }
      std::atomic_ref(out.as<Index>()[line]) += total;
    }
  });
}

}  // namespace sparsor::detail
