// Finding elements of a sparse tensor: argmin, argmax and locate.
#include <sparsor/structure.hpp>

#include "backend/cpu/index/runs.hpp"
#include "dense/access.hpp"
#include "dense/indexing.hpp"
#include "dense/record.hpp"
#include "dense/reduce/statistics.hpp"
#include "sparse/access.hpp"
#include "sparse/pattern/match.hpp"

namespace sparsor {

using namespace detail;

namespace {

/// The best candidate so far. NaN beats every number, and the earlier of two equals wins.
template <class T>
struct Best {
  void consider(T value, Index at) {
    const bool beats = value != value ? best == best : (wants_least ? value < best : value > best);
    const bool ties = value == best || (value != value && best != best);
    if (position < 0 || beats || (ties && at < position)) {
      best = value;
      position = at;
    }
  }

  bool wants_least;
  T best{};
  Index position = -1;
};

/// A line with no entry answers 0, which is the result's fill.
SparseTensor position_of(std::string_view call, Fold fold, const SparseTensor& x, int axis) {
  axis = check_search(call, x.shape(), x.dtype(), axis);
  const Grouping lines = group_by(*pattern_of(x), other_axes({axis}, x.rank()));
  const IndexArray starts = group_starts(lines);
  const IndexArray& along = pattern_of(x)->axes[axis];
  const Index extent = x.shape()[axis];
  Tensor positions = allocate(call, {lines.pattern->count}, DType::int64);
  const auto search_as = [&]<class T>(T fill) {
    const Tensor values = astype(untraced(x.values()), dtype_of<T>);
    parallel_for_runs(starts, kGrain, [&](Index first, Index last) {
      for (Index line = first; line < last; ++line) {
        Best<T> best{fold == Fold::min};
        Index first_unstored = 0;
        for (Index k = starts[line]; k < starts[line + 1]; ++k) {
          const Index entry = lines.order ? (*lines.order)[k] : k;
          best.consider(elements<T>(values)[entry], along[entry]);
          if (along[entry] == first_unstored) ++first_unstored;
        }
        if (first_unstored < extent) best.consider(fill, first_unstored);
        elements<Index>(positions)[line] = best.position;
      }
    });
  };
  if (is_inexact(x.dtype())) {
    search_as(x.fill().as<double>());
  } else {
    search_as(x.fill().as<Index>());
  }
  return make_sparse(lines.pattern, std::move(positions));
}

}  // namespace

SparseTensor argmin(const SparseTensor& x, int axis) {
  return position_of("argmin", Fold::min, x, axis);
}

SparseTensor argmax(const SparseTensor& x, int axis) {
  return position_of("argmax", Fold::max, x, axis);
}

Tensor locate(const SparseTensor& x, const Tensor& coordinates) {
  const Coordinates queries = IndexRows("locate", coordinates, x.shape()).split();
  return astype(as_tensor(find_all(*pattern_of(x), queries)), DType::int64);
}

}  // namespace sparsor
