// Elementwise ops on two operands, with NumPy's broadcasting and promotion. Either operand may be a
// plain number. Between a sparse and a dense tensor, a product and a sparse numerator's quotient
// stay sparse, and every other result is dense.
#pragma once

#include <type_traits>

#include <sparsor/convert.hpp>
#include <sparsor/op_names.hpp>

#pragma GCC visibility push(default)
namespace sparsor {
namespace detail {

/// A dense operand, and whether the op may take its memory.
struct Argument {
  Argument(const Tensor& x) : tensor(x) {}
  // NOLINTNEXTLINE(cppcoreguidelines-rvalue-reference-param-not-moved): moved from later, or never
  Argument(Tensor&& x) : tensor(x), expiring(&x) {}

  const Tensor& tensor;
  Tensor* expiring = nullptr;
};

template <class T>
concept Dense = std::same_as<std::remove_cvref_t<T>, Tensor>;
template <class T>
concept Sparse = std::same_as<std::remove_cvref_t<T>, SparseTensor>;
template <class T>
concept Number = std::convertible_to<T, Scalar>;

/// Two tensors of one kind, or a tensor and a number.
template <class A, class B>
concept OneKind = ((Dense<A> || Number<A>) && Dense<B>) || (Dense<A> && Number<B>) ||
                  ((Sparse<A> || Number<A>) && Sparse<B>) || (Sparse<A> && Number<B>);
template <class A, class B>
concept Operands = OneKind<A, B> || (Sparse<A> && Dense<B>) || (Dense<A> && Sparse<B>);

template <class T>
concept Shard = kIsSharded<std::remove_cvref_t<T>>;
template <class T>
concept BesideShard = Shard<T> || Dense<T> || Sparse<T> || Number<T>;
template <class A, class B>
concept WithShard = (Shard<A> && BesideShard<B>) || (BesideShard<A> && Shard<B>);

Tensor combine(BinaryOp op, Argument a, Argument b);
Tensor combine(BinaryOp op, Argument a, const Scalar& b);
Tensor combine(BinaryOp op, const Scalar& a, Argument b);
SparseTensor combine(BinaryOp op, const SparseTensor& a, const SparseTensor& b);
SparseTensor combine(BinaryOp op, SparseTensor a, const Scalar& b);
SparseTensor combine(BinaryOp op, const Scalar& a, SparseTensor b);
/// The op on the sparse operand's dense form, which is made only once the operands fit.
Tensor combine_densely(BinaryOp op, const SparseTensor& a, Argument b);
Tensor combine_densely(BinaryOp op, Argument a, const SparseTensor& b);
/// Multiplies or divides the stored entries by the matching dense elements.
SparseTensor scale_entries(BinaryOp op, const SparseTensor& a, const Tensor& b);

template <BinaryOp Op, class A, class B>
auto binary(A&& a, B&& b) {
  if constexpr (WithShard<A, B>) {
    return binary_on_parts<Op>(std::forward<A>(a), std::forward<B>(b));
  } else if constexpr (OneKind<A, B>) {
    return combine(Op, std::forward<A>(a), std::forward<B>(b));
  } else if constexpr (Sparse<A> && (Op == BinaryOp::mul || Op == BinaryOp::div)) {
    return scale_entries(Op, a, b);
  } else if constexpr (Op == BinaryOp::mul) {
    return scale_entries(Op, b, a);
  } else {
    return combine_densely(Op, std::forward<A>(a), std::forward<B>(b));
  }
}

Tensor& update(BinaryOp op, Tensor& a, const Tensor& b);
Tensor& update(BinaryOp op, Tensor& a, const Scalar& b);
Tensor& update(BinaryOp op, Tensor& a, const SparseTensor& b);
SparseTensor& update(BinaryOp op, SparseTensor& a, const Tensor& b);
SparseTensor& update(BinaryOp op, SparseTensor& a, const Scalar& b);
SparseTensor& update(BinaryOp op, SparseTensor& a, const SparseTensor& b);

}  // namespace detail

/// Applies `op` to two tensors of one kind, or to a tensor and a number.
template <class A, class B>
  requires detail::OneKind<A, B>
auto apply(BinaryOp op, A&& a, B&& b) {
  return detail::combine(op, std::forward<A>(a), std::forward<B>(b));
}

#define SPARSOR_BINARY(function, op)                                             \
  template <class A, class B>                                                    \
    requires detail::Operands<A, B> || detail::WithShard<A, B>                   \
  auto function(A&& a, B&& b) {                                                  \
    return detail::binary<BinaryOp::op>(std::forward<A>(a), std::forward<B>(b)); \
  }

/// a + b; on bool, "or".
SPARSOR_BINARY(add, add)
/// a - b.
SPARSOR_BINARY(sub, sub)
/// a * b; on bool, "and".
SPARSOR_BINARY(mul, mul)
/// a / b; integers give float64.
SPARSOR_BINARY(div, div)
/// a to the power b. A negative integer power of an integer is a ValueError.
SPARSOR_BINARY(pow, pow)
/// a / b, rounded down. An integer divisor of zero is a ValueError.
SPARSOR_BINARY(floor_div, floor_div)
/// The remainder of `floor_div`, which has b's sign.
SPARSOR_BINARY(mod, mod)
/// The larger of each pair; NaN if either is.
SPARSOR_BINARY(maximum, maximum)
/// The smaller of each pair; NaN if either is.
SPARSOR_BINARY(minimum, minimum)
/// The angle of the point (b, a), in [-pi, pi].
SPARSOR_BINARY(atan2, atan2)
/// a == b, as bool.
SPARSOR_BINARY(equal, equal)
/// a != b, as bool.
SPARSOR_BINARY(not_equal, not_equal)
/// a < b, as bool.
SPARSOR_BINARY(less, less)
/// a <= b, as bool.
SPARSOR_BINARY(less_equal, less_equal)
/// a > b, as bool.
SPARSOR_BINARY(greater, greater)
/// a >= b, as bool.
SPARSOR_BINARY(greater_equal, greater_equal)
/// True where neither is zero.
SPARSOR_BINARY(logical_and, logical_and)
/// True where either is not zero.
SPARSOR_BINARY(logical_or, logical_or)
/// True where just one is zero.
SPARSOR_BINARY(logical_xor, logical_xor)
/// sqrt(a^2 + b^2), free of spurious overflow and underflow.
SPARSOR_BINARY(hypot, hypot)
/// log(exp(a) + exp(b)), free of overflow.
SPARSOR_BINARY(logaddexp, logaddexp)

SPARSOR_BINARY(operator+, add)
SPARSOR_BINARY(operator-, sub)
SPARSOR_BINARY(operator*, mul)
SPARSOR_BINARY(operator/, div)
SPARSOR_BINARY(operator<, less)
SPARSOR_BINARY(operator<=, less_equal)
SPARSOR_BINARY(operator>, greater)
SPARSOR_BINARY(operator>=, greater_equal)

#undef SPARSOR_BINARY

/// Deleted, since it could mean either of two things.
template <AnyTensor A, class B>
  requires detail::Operands<A, B>
bool operator==(const A&, const B&) = delete;  // use equal, not_equal or allclose

// += -= *= /= keep the left side's shape and dtype, and write in place when its buffer is its own.
// A result of a higher kind, such as a float for an integer tensor, is a DTypeError.
#define SPARSOR_UPDATE(function, op)                                                      \
  template <AnyTensor A, class B = A>                                                     \
    requires detail::Operands<A, B>                                                       \
  A& function(A& a, const B& b) {                                                         \
    static_assert(detail::Dense<A> || !detail::Dense<B> || BinaryOp::op >= BinaryOp::mul, \
                  "a sparse tensor plus or minus a dense one is dense: write d = s + d"); \
    return detail::update(BinaryOp::op, a, b);                                            \
  }

SPARSOR_UPDATE(operator+=, add)
SPARSOR_UPDATE(operator-=, sub)
SPARSOR_UPDATE(operator*=, mul)
SPARSOR_UPDATE(operator/=, div)

#undef SPARSOR_UPDATE

/// real + i imag, from two real tensors.
Tensor make_complex(const Tensor& real, const Tensor& imag);
SparseTensor make_complex(const SparseTensor& real, const SparseTensor& imag);

}  // namespace sparsor
#pragma GCC visibility pop

// Programs written for release 0.1 expect this here too.
#include <sparsor/choose.hpp>
