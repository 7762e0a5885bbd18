// grad, vjp and jvp on flat lists of dense tensors, and what sparse arguments need to become such.
#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>

#include "autodiff/tape.hpp"
#include "core/fail.hpp"
#include "dense/record.hpp"
#include "sparse/access.hpp"
#include "sparse/align.hpp"

namespace sparsor {

Tensor stop_gradient(Tensor x) { return detail::untraced(std::move(x)); }

SparseTensor stop_gradient(const SparseTensor& x) {
  return x.with_values(stop_gradient(x.values()));
}

namespace detail {
namespace {

void require_same_shape(std::string_view call, const Shape& model, const Shape& given) {
  if (model != given) fail<ShapeError>(call, "needs a tensor of shape ", model, ", not ", given);
}

Index count_nonzero(const Tensor& x) { return sum(not_equal(x, false)).item<Index>(); }

}  // namespace

SparseTensor with_leaf(const SparseTensor& model, Tensor leaf, As as) {
  return make_sparse(pattern_of(model), std::move(leaf),
                     as == As::value ? model.fill() : Scalar(0));
}

Tensor leaf_like(std::string_view call, const Tensor& model, const Tensor& x) {
  require_same_shape(call, model.shape(), x.shape());
  return x;
}

Tensor leaf_like(std::string_view call, const SparseTensor& model, const SparseTensor& x) {
  require_same_shape(call, model.shape(), x.shape());
  return values_at(x, align_left(call, pattern_of(model), pattern_of(x)).right);
}

void throw_unequal_lengths(std::string_view call, std::size_t model, std::size_t given) {
  fail<ShapeError>(call, "needs a vector of ", model, " tensors, not ", given);
}

void require_on_pattern(const std::vector<AnyOperand>& x, const std::vector<AnyOperand>& tangents) {
  for (std::size_t k = 0; k < x.size(); ++k) {
    const auto* tangent = std::get_if<SparseTensor>(&tangents[k]);
    if (tangent == nullptr) continue;
    require_zero_fill("jvp", *tangent);
    const Tensor used = leaf_like("jvp", std::get<SparseTensor>(x[k]), *tangent);
    if (count_nonzero(used) != count_nonzero(tangent->values())) {
      fail<ValueError>("jvp", "the tangent has entries where the sparse argument of shape ",
                       tangent->shape(), " has none; store zeros there, as x + 0 * tangent does");
    }
  }
}

Leaves constants(Leaves leaves) {
  for (Tensor& leaf : leaves) leaf = untraced(std::move(leaf));
  return leaves;
}

std::pair<Tensor, Leaves> leaf_gradients(const LeafFunction& f, const Leaves& inputs) {
  Tape tape("grad", f, inputs);
  const Tensor loss = tape.output();
  if (loss.size() != 1) {
    fail<ShapeError>("grad", "the function must return one number, not shape ", loss.shape(),
                     "; sum it, or use vjp");
  }
  if (kind(loss.dtype()) != Kind::real) {
    fail<DTypeError>("grad", "the function must return a real float, not ", loss.dtype(),
                     is_complex(loss.dtype()) ? "; take its real part or its abs" : "");
  }
  return {loss, std::move(tape).pull_once(ones(loss.shape(), loss.dtype()))};
}

std::pair<Tensor, LeafPullback> leaf_vjp(const LeafFunction& f, const Leaves& inputs) {
  const auto tape = std::make_shared<const Tape>("vjp", f, inputs);
  return {tape->output(), [tape](const Tensor& cotangent) { return tape->pull(cotangent); }};
}

// The pullback is linear, so the gradient of <pullback(u), tangent> by u is the forward derivative.
std::pair<Tensor, Tensor> leaf_jvp(const LeafFunction& f, const Leaves& inputs,
                                   const Leaves& tangents) {
  Tape tape("jvp", f, inputs);
  const Tensor y = tape.output();
  const Tensor origin = zeros(y.shape(), y.dtype());
  if (!is_inexact(y.dtype())) return {y, origin};
  const auto pairing = [&](const Leaves& cotangent) {
    const Leaves gradients = std::move(tape).pull_once(cotangent[0]);
    Tensor total = zeros({});
    for (std::size_t k = 0; k < gradients.size(); ++k) {
      require_convertible("jvp", tangents[k].dtype(), gradients[k].dtype());
      total += real(sum(gradients[k] * conjugate(tangents[k])));
    }
    return total;
  };
  return {y, leaf_gradients(pairing, {origin}).second[0]};
}

}  // namespace detail
}  // namespace sparsor
