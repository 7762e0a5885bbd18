// The entries of a banded matrix in row-major order. Its rows fall into stretches that each cross
// the same neighbouring diagonals, since a later diagonal starts and ends no later.
#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

struct Stretch {
  Index first_row, first_entry;
  std::span<const BandDiagonal> crossed;
};

/// The last one is empty, and marks the end.
std::vector<Stretch> stretches_of(std::span<const BandDiagonal> band) {
  std::vector<Index> edges{0};
  for (const BandDiagonal& diagonal : band)
    edges.insert(edges.end(), {diagonal.rows.begin, diagonal.rows.end});
  std::ranges::sort(edges);
  std::vector<Stretch> stretches;
  Index entries = 0;
  for (std::size_t k = 0; k + 1 < edges.size(); ++k) {
    const Index row = edges[k];
    const Index first =
        first_where(0, std::ssize(band), [&](Index d) { return band[d].rows.begin <= row; });
    const Index last =
        first_where(0, std::ssize(band), [&](Index d) { return band[d].rows.end <= row; });
    if (last <= first || edges[k + 1] == row) continue;
    stretches.push_back({row, entries, band.subspan(first, last - first)});
    entries += (edges[k + 1] - row) * (last - first);
  }
  stretches.push_back({0, entries, {}});
  return stretches;
}

template <class F>
IndexArray for_each_entry(const std::vector<Stretch>& stretches, Index bound, F f) {
  IndexArray result(stretches.back().first_entry, bound);
  parallel_for(result.size(), kGrain, [&](Index begin, Index end) {
    auto stretch = std::ranges::upper_bound(stretches, begin, {}, &Stretch::first_entry) - 1;
    for (; begin < end; ++stretch) {
      const auto [first_row, first_entry, crossed] = *stretch;
      const Index width = std::ssize(crossed);
      const Index stop = std::min(end, stretch[1].first_entry);
      for (Index start = begin; start < std::min(stop, begin + width); ++start) {
        const BandDiagonal diagonal = crossed[(start - first_entry) % width];
        result.visit([=, top = first_row + ((start - first_entry) / width)]<class I>(I* out) {
          for (Index e = start, row = top; e < stop; e += width)
            out[e] = static_cast<I>(f(diagonal, row++));
        });
      }
      begin = stop;
    }
  });
  return result;
}

}  // namespace

std::array<IndexArray, 3> backend::band_entries(std::span<const BandDiagonal> band,
                                                const Shape& shape, Index values) {
  using D = const BandDiagonal&;
  const std::vector<Stretch> stretches = stretches_of(band);
  return {for_each_entry(stretches, shape[0], [](D, Index row) { return row; }),
          for_each_entry(stretches, shape[1], [](D d, Index row) { return row + d.offset; }),
          for_each_entry(stretches, values, [](D d, Index row) {
            return d.first_value + (d.step * (row - d.rows.begin));
          })};
}

}  // namespace sparsor::detail
