// Turns an op into its loops. An op is a struct with up to three kinds of static overloads:
//
//   scalar(x...)  the definition. Its overloads say which dtypes are accepted and what they give.
//   vector(x...)  optional: the same on vectors. Without it, the compiler vectorises `scalar`.
//   covers(x...)  optional: the lanes where `vector` is right. `scalar` mends the others.
//
// An element's result depends on that element alone: tails run through the padded vector body.
#if defined(SPARSOR_LOOP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARSOR_LOOP_INL
#undef SPARSOR_LOOP_INL
#else
#define SPARSOR_LOOP_INL
#endif

#include <algorithm>

#include "backend/cpu/elementwise/loops.hpp"
#include "ops/traits.hpp"
#include "backend/cpu/streaming.hpp"
#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

enum class Writes { cached, streamed };

template <class Op, class Out, class... In>
HWY_NOINLINE void step_with_mending(Out* out, const In*... in) {
  std::array<Out, kLanes<Out>> results;
  std::array<RealOf<Out>, kLanes<Out>> covered;
  store(Op::vector(load(in)...), results.data());
  store(hn::IfThenElseZero(Op::covers(load(in)...), hn::Set(Tag<Out>(), 1)), covered.data());
  for (Index i = 0; i < kLanes<Out>; ++i) {
    out[i] = covered[i] != 0 ? results[i] : Op::scalar(in[i]...);
  }
}

template <class Op, class Out, class... In>
HWY_INLINE void step(Writes writes, Out* out, const In*... in) {
  if constexpr (requires { Op::covers(load(in)...); }) {
    if (HWY_UNLIKELY(!hn::AllTrue(Tag<Out>(), Op::covers(load(in)...)))) {
      step_with_mending<Op>(out, in...);
      return;
    }
  }
  const VectorOf<Out> results = Op::vector(load(in)...);
  if (writes == Writes::cached) return store(results, out);
  (fetch_ahead(in, kLanes<In> * sizeof(In)), ...);
  stream(results, out);
}

/// The last few elements, repeated to fill a vector.
template <class T>
std::array<T, kLanes<T>> padded(const T* in, Index count) {
  std::array<T, kLanes<T>> lanes;
  for (Index i = 0; i < kLanes<T>; ++i) lanes[i] = in[std::min(i, count - 1)];
  return lanes;
}

template <class Op, class Out, class... In>
HWY_NOINLINE void run_vectors(Writes writes, Index count, Out* out, const In*... in) {
  for (Index i = 0; i < count; i += kLanes<Out>) step<Op>(writes, out + i, (in + i)...);
}

template <class Op, class Out, class... In>
constexpr bool has_vector_body() {
  if constexpr (kHasVectors && Inexact<Out> && (Inexact<In> && ...)) {
    return requires(const In*... in) { Op::vector(load(in)...); };
  }
  return false;
}

template <class Op, class Out, class... In>
HWY_INLINE void run([[maybe_unused]] Writes writes, Index count, Out* out, const In*... in) {
  if constexpr (has_vector_body<Op, Out, In...>()) {
    const Index tail = count % kLanes<Out>;
    const Index body = count - tail;
    run_vectors<Op>(writes, body, out, in...);
    if (tail == 0) return;
    std::array<Out, kLanes<Out>> results;
    run_vectors<Op, Out, In...>(Writes::cached, kLanes<Out>, results.data(),
                                padded(in + body, tail).data()...);
    std::copy_n(results.begin(), tail, out + body);
  } else {
    SPARSOR_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) out[i] = Op::scalar(in[i]...);
  }
}

/// Every operand has the same type. K, below, lists their positions.
template <std::size_t, class T>
using Nth = T;

template <Writes W, class Op, class Out, class In, std::size_t... K>
void loop(void* out, const void* const* in, Index count) {
  run<Op>(W, count, static_cast<Out*>(out), static_cast<const In*>(in[K])...);
}

template <class Op, class Stored, class T, std::size_t... K>
constexpr Kernel kernel_of() {
  using Out = decltype(Op::scalar(Nth<K, T>{}...));
  const bool rounds_to_half = std::same_as<Stored, float16> && std::same_as<Out, float>;
  Kernel kernel{&loop<Writes::cached, Op, Out, T, K...>, dtype_of<T>, dtype_of<Out>,
                rounds_to_half ? DType::float16 : dtype_of<Out>};
  if constexpr (has_vector_body<Op, Out, Nth<K, T>...>()) {
    kernel.streaming_loop = &loop<Writes::streamed, Op, Out, T, K...>;
  }
  return kernel;
}

/// The op's kernel for tensors whose elements are of type Stored.
template <class Op, class Stored>
constexpr Kernel make_kernel() {
  using T = typename Op::template Computes<Stored>;
  if constexpr (requires(T x) { Op::scalar(x); }) {
    return kernel_of<Op, Stored, T, 0>();
  } else if constexpr (requires(T x) { Op::scalar(x, x); }) {
    return kernel_of<Op, Stored, T, 0, 1>();
  } else if constexpr (requires(T x) { Op::scalar(x, x, x); }) {
    return kernel_of<Op, Stored, T, 0, 1, 2>();
  } else {
    return {};
  }
}

template <class Op>
constexpr OpEntry make_entry() {
  return {Op::kName, for_each_type([]<class T>(T) { return make_kernel<Op, T>(); })};
}

template <class... Ops>
inline constexpr std::array<OpEntry, sizeof...(Ops)> kTable{make_entry<Ops>()...};

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
