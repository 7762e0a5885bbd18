#include "sparse/factors.hpp"

#include <sparsor/convert.hpp>

#include "dense/indexing.hpp"
#include "dense/record.hpp"

namespace sparsor::detail {

const IndexArray& rows_named_by(const Pattern& pattern, const AxisList& axes) {
  struct Rows {
    IndexArray positions;
  };
  return pattern
      .cached<Rows>(axes, [&] { return Rows{flat_positions("einsum", on_axes(pattern, axes))}; })
      .positions;
}

const Route* route_to_rows(const Pattern& pattern, const AxisList& axes, DType dtype) {
  const Index rows = element_count("einsum", extents_of(pattern.shape, axes));
  if (!outgrows_caches(rows * item_bytes(dtype))) return nullptr;
  const auto& route = pattern.cached<std::optional<Route>>(
      axes, [&] { return plan_route(rows_named_by(pattern, axes), rows); });
  return route ? &*route : nullptr;
}

FactorMatrices::FactorMatrices(const std::vector<Factor>& factors) {
  for (const Factor& factor : factors) {
    matrices.push_back(contiguous(factor.matrix));
    axes.push_back(factor.axes);
  }
}

EntryProduct FactorMatrices::on(const Pattern& pattern, const AxisList& order, DType dtype,
                                Index width) const {
  EntryProduct product{dtype, pattern.count, width, {}};
  for (std::size_t f = 0; f < matrices.size(); ++f) {
    const AxisList own = axes_of(axes[f], order);
    if (const Route* route = width == 1 ? route_to_rows(pattern, own, dtype) : nullptr) {
      const Tensor halfway = gather(untraced(matrices[f]), route->first, Repeats::maybe);
      product.factors.push_back({bytes(halfway), route->second, TensorAccess::buffer(halfway)});
    } else {
      product.factors.push_back({bytes(matrices[f]), rows_named_by(pattern, own)});
    }
  }
  return product;
}

}  // namespace sparsor::detail
