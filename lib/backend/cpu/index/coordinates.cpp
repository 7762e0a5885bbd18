// Between index arrays and the integers and masks that users hold.
#include "backend/cpu/block_reader.hpp"
#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

/// Returns a number that is negative if any coordinate is outside the extent.
template <class I>
Index narrow_column(const Index* in, auto step, Index count, Index extent, Negative negative,
                    I* out) {
  const std::uint64_t wrap = negative == Negative::from_end ? extent : 0;
  std::uint64_t signs = 0;
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    const std::uint64_t coordinate = in[i * step] + (wrap & (in[i * step] >> 63));
    signs |= coordinate | (extent - 1 - coordinate);
    out[i] = static_cast<I>(coordinate);
  }
  return static_cast<Index>(signs);
}

}  // namespace

Coordinates backend::split_rows(const Strided& rows, Index count, const Shape& shape,
                                Negative negative) {
  const int rank = rank_of(shape);
  Coordinates result = allocate_coordinates(shape, count);
  parallel_for(rank > 0 ? count : 0, grain_for(rank), [&](Index begin, Index end) {
    BlockReader reader(rows, DType::int64);
    const auto split = [&](Index first, Index last) {
      const auto* in = reader.read<Index>(first * rank, (last - first) * rank);
      Index signs = 0;
      for (int axis = 0; axis < rank; ++axis) {
        signs |= result.axes[axis].visit([&](auto* out) {
          if (rank == 1)
            return narrow_column(in, std::integral_constant<Index, 1>(), last - first, shape[0],
                                 negative, out + first);
          return narrow_column(in + axis, rank, last - first, shape[axis], negative, out + first);
        });
      }
      return signs >= 0;
    };
    if (split(begin, end)) return;
    throw OutsideShape{first_where(begin, end, [&](Index e) { return !split(begin, e + 1); })};
  });
  return result;
}

void backend::join_rows(const Coordinates& coordinates, const Strided& out) {
  const int rank = rank_of(coordinates.shape);
  parallel_for(coordinates.count, grain_for(rank),
               [&, rows = out.as<Index>()](Index begin, Index end) {
                 for (int axis = 0; axis < rank; ++axis) {
                   for (Index i = begin; i < end; ++i)
                     rows[(i * rank) + axis] = coordinates.axes[axis][i];
                 }
               });
}

bool backend::equal(const Coordinates& a, const Coordinates& b) {
  return all_chunks(a.count, [&](Index begin, Index end) {
    for (std::size_t axis = 0; axis < a.axes.size(); ++axis) {
      for (Index i = begin; i < end; ++i) {
        if (a.axes[axis][i] != b.axes[axis][i]) return false;
      }
    }
    return true;
  });
}

}  // namespace sparsor::detail
