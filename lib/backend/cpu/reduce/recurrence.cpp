#include "backend/cpu/reduce/recurrence.hpp"

#include "ops/arithmetic.hpp"

namespace sparsor::detail {

void run_recurrence(const Recurrence& recurrence, Index first, Index last, Index column,
                    Index columns) {
  with_computed_type(recurrence.dtype, [&]<class T>(T) {
    const auto* a = static_cast<const T*>(recurrence.a);
    const auto* b = static_cast<const T*>(recurrence.b);
    auto* out = static_cast<T*>(recurrence.out);
    const Index step = recurrence.reverse ? -recurrence.width : recurrence.width;
    Index at = ((recurrence.reverse ? last - 1 : first) * recurrence.width) + column;
    if (last - first > 0) std::fill_n(out + at, columns, b != nullptr ? T{0} : T{1});
    // The second row is copied, since multiplying an infinity by the start could give NaN.
    if (last - first > 1) std::copy_n((b != nullptr ? b : a) + at, columns, out + at + step);
    for (Index row = first + 2; row < last; ++row) {
      at += step;
      for (Index i = at; i < at + columns; ++i) {
        out[i + step] = b != nullptr ? plus(b[i], times(a[i], out[i])) : times(a[i], out[i]);
      }
    }
  });
}

}  // namespace sparsor::detail
