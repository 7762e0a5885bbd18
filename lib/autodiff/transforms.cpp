// grad, vjp and jvp on flat lists of dense tensors, and what sparse arguments need to become such.
#include <sparsor/binary.hpp>
#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>

#include "autodiff/forward.hpp"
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

void require_same_length(std::string_view call, std::size_t model, std::size_t given) {
  if (model != given)
    fail<ShapeError>(call, "needs a container of ", model, " tensors, not ", given);
}

void require_same_key(std::string_view call, bool is_same) {
  if (!is_same) fail<ShapeError>(call, "needs maps with the same keys");
}

void require_on_pattern(const SparseTensor& x, const SparseTensor& tangent) {
  require_zero_fill("jvp", tangent);
  if (count_nonzero(leaf_like("jvp", x, tangent)) < count_nonzero(tangent.values())) {
    fail<ValueError>("jvp", "the tangent has entries where the sparse argument of shape ",
                     tangent.shape(), " has none; store zeros there, as x + 0 * tangent does");
  }
}

Tensor as_argument(const Scalar& number) { return scalar(number, inexact_dtype(number.dtype())); }

std::pair<Tensor, Leaves> leaf_gradients(const LeafFunction& f, const Leaves& inputs) {
  Tape tape("grad", f, inputs);
  const Tensor loss = tape.outputs()[0];
  if (loss.size() != 1) {
    fail<ShapeError>("grad", "the function must return one number, not shape ", loss.shape(),
                     "; sum it, or use vjp");
  }
  if (kind(loss.dtype()) != Kind::real) {
    fail<DTypeError>("grad", "the function must return a real float, not ", loss.dtype(),
                     is_complex(loss.dtype()) ? "; take its real part or its abs" : "");
  }
  return {loss, std::move(tape).pull_once({ones_like(loss)})};
}

std::pair<Leaves, LeafFunction> leaf_vjp(const LeafFunction& f, const Leaves& inputs) {
  const auto tape = std::make_shared<const Tape>("vjp", f, inputs);
  return {tape->outputs(), [tape](const Leaves& cotangents) { return tape->pull(cotangents); }};
}

std::pair<Leaves, Leaves> leaf_jvp(const LeafFunction& f, const Leaves& inputs,
                                   const Leaves& tangents) {
  Tape tape("jvp", f, inputs);
  const Leaves y = tape.outputs();
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    require_convertible("jvp", tangents[k].dtype(), inputs[k].dtype());
    common_device("jvp", inputs[k], tangents[k]);
  }
  Leaves changes = push_once("jvp", std::move(tape), tangents);
  for (std::size_t k = 0; k < y.size(); ++k)
    changes[k] = astype(std::move(changes[k]), y[k].dtype());
  return {y, changes};
}

}  // namespace detail
}  // namespace sparsor
