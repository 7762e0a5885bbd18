// The library's Krylov solvers, with inner products summed over the ranks.
#include <iomanip>

#include <sparsor/convert.hpp>

#include "linalg/krylov/shared_system.hpp"
#include "linalg/linear_system.hpp"
#include "mpi/entries.hpp"
#include "mpi/halo_product.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kCall = "solve_iterative";

/// So that an error gives coordinates in the whole.
void require_finite_rows(std::string_view role, const Spread& x) {
  const auto* dense = std::get_if<Tensor>(&x.own());
  if (is_finite(dense != nullptr ? *dense : std::get<SparseTensor>(x.part).values())) return;
  const SparseTensor rows = dense != nullptr ? to_sparse(*dense) : std::get<SparseTensor>(x.part);
  require_finite(kCall, role, shifted(rows, 0, x.first(), x.shape[0]));
}

std::string in_words(const IterativeOptions& options) {
  constexpr std::array kMethods{"cg", "bicgstab", "gmres", "minres"};
  constexpr std::array kPreconditioners{"none", "diagonal", "incomplete", "multigrid"};
  return text("has the options {", kMethods.at(static_cast<int>(options.method)), ", ",
              kPreconditioners.at(static_cast<int>(options.preconditioner)), ", ",
              std::setprecision(15), options.tolerance, ", ",
              options.max_iterations ? text(*options.max_iterations) : "{}", ", ", options.restart,
              '}');
}

Space space_of(const Spread& a) {
  const Partition one_each = even_partition(a.group->size(), a.group->size());
  return {[group = a.group](const Tensor& x) { return all_reduce(kCall, group, x); },
          [group = a.group, one_each](const Tensor& number) {
            return all_gather(kCall, group, one_each, reshape(number, {1}));
          },
          [group = a.group](const Tensor& x) { return in_step(kCall, group, x); }, a.shape[0],
          a.first()};
}

}  // namespace

Spread solve_spread(const Spread& a, const Spread& b, const IterativeOptions& options) {
  const std::array operands{a, b};
  const GroupPtr group = group_of(kCall, operands);
  return together(*group, call_on(kCall, operands, in_words(options)), [&] {
    require_square(kCall, a.shape);
    if (b.shape.size() < 1 || b.shape.size() > 2 || b.shape[0] != a.shape[0])
      fail<ShapeError>(kCall, "a matrix of shape ", a.shape,
                       " cannot take a right-hand side of shape ", b.shape);
    require_zero_fill(kCall, a);
    const Spread matrix = split_by_rows(a);
    const auto& rows = std::get<SparseTensor>(matrix.own());
    require_finite_rows("matrix", matrix);
    const Halo halo(kCall, group, rows, 1, matrix.partition);
    const Share share{
        space_of(matrix),
        [halo](const SparseTensor& own, const Tensor& x) { return halo_product(halo, own, x); },
        [halo](const Tensor& x) { return halo.returned(x); }, halo.own().begin};
    Spread x = split_as(kCall, group, b, 0, matrix.partition);
    require_finite_rows("right-hand side", x);
    const SparseTensor own = halo.narrowed().with_values(in_step(kCall, group, rows.values()));
    x.part = solve_shared(own, share, in_step(kCall, group, std::get<Tensor>(x.own())), options);
    return x;
  });
}

}  // namespace sparsor::detail
