#include "backend/cpu/spmm/panels.hpp"

#include "backend/cpu/index/blocked_positions.hpp"
#include "backend/elementwise.hpp"

namespace sparsor::detail {
namespace {

/// Some columns of a contiguous matrix.
class Columns {
 public:
  Columns(const Strided& matrix, Interval columns)
      : first_(matrix.at(columns.begin)),
        dtype_(matrix.dtype),
        shape_{matrix.shape[0], columns.end - columns.begin},
        strides_{matrix.shape[1], 1},
        packed_strides_{shape_[1], 1} {}

  Index size() const { return shape_[0] * shape_[1]; }
  Strided in_place() const { return {first_, dtype_, size(), false, shape_, strides_}; }
  Strided packed_at(void* data) const {
    return {data, dtype_, size(), true, shape_, packed_strides_};
  }

 private:
  void* first_;
  DType dtype_;
  std::array<Index, 2> shape_, strides_, packed_strides_;
};

/// How many columns to take at a time, or 0 if panels do not pay. `written_rows` counts those of a
/// result that is cut into panels too.
Index panel_width(std::span<const FactorRows> factors, Index entries, Index written_rows) {
  constexpr Index kCachedBytes = Index{8} << 20;
  constexpr Index kBestBytes = Index{1} << 20;
  constexpr Index kTileBytes = 256;
  constexpr Index kLeastReads = 16;
  if (factors.empty()) return 0;
  const Index item = item_bytes(factors[0].matrix.dtype);
  const Index row_bytes = factors[0].matrix.shape[1] * item;
  Index rows = 0;
  for (const FactorRows& factor : factors) rows += factor.matrix.shape[0];
  const auto leaves_the_cache = [&](const FactorRows& factor) {
    return is_scattered(factor.rows, 1, kBestBytes / row_bytes);
  };
  const bool pays = rows * row_bytes > 2 * kCachedBytes && rows * kTileBytes <= kCachedBytes &&
                    entries >= kLeastReads * (rows + written_rows) &&
                    std::ranges::any_of(factors, leaves_the_cache);
  return pays ? std::max<Index>(kBestBytes / (rows * kTileBytes), 1) * kTileBytes / item : 0;
}

template <class F>
void for_each_panel(std::span<const FactorRows> factors, Index width, const F& f) {
  const Index whole = factors[0].matrix.shape[1];
  for (Index first = 0; first < whole; first += width) {
    const Interval columns{first, std::min(first + width, whole)};
    std::vector<Columns> parts;
    parts.reserve(factors.size());  // the panels point to their shapes
    std::vector<FactorRows> panels(factors.begin(), factors.end());
    for (FactorRows& panel : panels) {
      const Columns& part = parts.emplace_back(panel.matrix, columns);
      panel.owner = Buffer::allocate(part.size(), item_bytes(panel.matrix.dtype));
      panel.matrix = part.packed_at(panel.owner.data());
      backend::copy(part.in_place(), panel.matrix);
    }
    f(std::move(panels), columns);
  }
}

}  // namespace

bool try_spmm_in_panels(const Strided& values, const IndexArray& starts,
                        std::span<const FactorRows> factors, const Strided& out) {
  const Index width = panel_width(factors, values.size, out.shape[0]);
  if (width == 0) return false;
  const Buffer room = Buffer::allocate(out.shape[0] * width, item_bytes(out.dtype));
  for_each_panel(factors, width, [&](std::vector<FactorRows> panels, Interval columns) {
    const Columns part(out, columns);
    backend::spmm(values, starts, std::move(panels), part.packed_at(room.data()));
    backend::copy(part.packed_at(room.data()), part.in_place());
  });
  return true;
}

bool try_sddmm_in_panels(std::span<const FactorRows> factors, const Strided& out) {
  const Index width = panel_width(factors, out.size, 0);
  if (width == 0) return false;
  const Buffer room = Buffer::allocate(out.size, item_bytes(out.dtype));
  const Strided term{room.data(), out.dtype, out.size};
  for_each_panel(factors, width, [&](std::vector<FactorRows> panels, Interval columns) {
    backend::sddmm(std::move(panels), columns.begin == 0 ? out : term);
    if (columns.begin > 0)
      backend::elementwise(signature(BinaryOp::add, out.dtype), std::array{out, term}, out);
  });
  return true;
}

}  // namespace sparsor::detail
