// Binary searches, several side by side, so that their reads of memory overlap.
#include "backend/cpu/block_reader.hpp"
#include "backend/cpu/sort/sort_key.hpp"
#include "backend/sort.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kAtOnce = 16;

template <class T>
void count_less(const T* sorted, Index size, const T* values, Index count, Index* out) {
  std::array<T, kAtOnce> sought{};
  std::array<Index, kAtOnce> low{};
  std::copy_n(values, count, sought.begin());
  for (; size > 1; size -= size / 2) {
    for (Index i = 0, half = size / 2; i < kAtOnce; ++i)
      low[i] += half & -static_cast<Index>(sorted[low[i] + half - 1] < sought[i]);
  }
  for (Index i = 0; i < count; ++i) out[i] = low[i] + (sorted[low[i]] < sought[i] ? 1 : 0);
}

}  // namespace

void backend::search_sorted(const Strided& sorted, const Strided& values, const Strided& out) {
  with_computed_type(sorted.dtype, [&]<class T>(T) {
    if constexpr (!ComplexNumber<T>) {
      const T* items = sorted.as<T>();
      const Index numbers =
          first_where(0, sorted.size, [&](Index i) { return items[i] != items[i]; });
      parallel_for(values.size, grain_for(bits_in(sorted.size)), [&](Index begin, Index end) {
        const T* sought = values.as<T>();
        Index* found = out.as<Index>();
        for (Index i = begin; i < end; i += kAtOnce)
          count_less(items, sorted.size, sought + i, std::min(kAtOnce, end - i), found + i);
        for (Index i = begin; i < end; ++i) found[i] = sought[i] != sought[i] ? numbers : found[i];
      });
    }
  });
}

}  // namespace sparsor::detail
