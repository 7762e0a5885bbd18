// Special case: one loop over real 3-vectors is three times as fast as ops on their strided
// components, and gives the same bits.
#include "backend/products.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

template <class T>
void cross_rows(const T* a, const T* b, T* __restrict out, Index rows) {
  for (; rows > 0; --rows, a += 3, b += 3, out += 3) {
    out[0] = (a[1] * b[2]) - (a[2] * b[1]);
    out[1] = (a[2] * b[0]) - (a[0] * b[2]);
    out[2] = (a[0] * b[1]) - (a[1] * b[0]);
  }
}

template <class T>
void cross_as(const Strided& a, const Strided& b, const Strided& out) {
  parallel_for(out.size / 3, grain_for(3), [&](Index begin, Index end) {
    const Index first = 3 * begin;
    cross_rows(a.as<T>() + first, b.as<T>() + first, out.as<T>() + first, end - begin);
  });
}

}  // namespace

void backend::cross(const Strided& a, const Strided& b, const Strided& out) {
  out.dtype == DType::float32 ? cross_as<float>(a, b, out) : cross_as<double>(a, b, out);
}

}  // namespace sparsor::detail
