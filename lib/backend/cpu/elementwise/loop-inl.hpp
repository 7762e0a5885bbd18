// Turns an op into its loops. The compiler vectorises its `scalar` overloads, unless Simd<Op> has:
//
//   vector(x...)  the same on vectors.
//   covers(x...)  optional: the lanes where `vector` is right. `scalar` mends the others.
//   easy(x...)    a form that the compiler can vectorise, for blocks that are all `is_easy`. It
//                 gives what `scalar` does.
//   block(...)    a whole loop over up to `kBlock` elements.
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
#include "backend/cpu/streaming.hpp"
#include "backend/cpu/vectors-inl.hpp"
#include "ops/list.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {

using namespace ops;

enum class Writes { cached, streamed };

template <class Op>
struct Simd {};

template <class Op, class Out, class... In>
HWY_NOINLINE void step_with_mending(Out* out, const In*... in) {
  std::array<Out, kLanes<Out>> results;
  std::array<RealOf<Out>, kLanes<Out>> covered;
  store(Simd<Op>::vector(load(in)...), results.data());
  store(hn::IfThenElseZero(Simd<Op>::covers(load(in)...), hn::Set(Tag<Out>(), 1)), covered.data());
  for (Index i = 0; i < kLanes<Out>; ++i) {
    out[i] = covered[i] != 0 ? results[i] : Op::scalar(in[i]...);
  }
}

template <class Op, class Out, class... In>
HWY_INLINE bool is_covered([[maybe_unused]] const In*... in) {
  if constexpr (requires { Simd<Op>::covers(load(in)...); }) {
    return hn::AllTrue(Tag<Out>(), Simd<Op>::covers(load(in)...));
  }
  return true;
}

template <class Out, class... In>
HWY_INLINE void put(Writes writes, VectorOf<Out> results, Out* out, const In*... in) {
  if (writes == Writes::cached) return store(results, out);
  (fetch_ahead(in, kLanes<In> * sizeof(In)), ...);
  stream(results, out);
}

template <class Op, class Out, class... In>
HWY_INLINE void step(Writes writes, Out* out, const In*... in) {
  if constexpr (requires { Simd<Op>::covers(load(in)...); }) {
    if (HWY_UNLIKELY((!is_covered<Op, Out>(in...)))) return step_with_mending<Op>(out, in...);
  }
  put(writes, Simd<Op>::vector(load(in)...), out, in...);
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

/// A real function is one chain of dependent steps, so two at once are up to 1.4 times as fast.
template <class Op, class T>
HWY_NOINLINE void run_vector_pairs(Writes writes, Index count, T* out, const T* in) {
  constexpr Index kNext = kLanes<T>;
  for (; count >= 2 * kNext; count -= 2 * kNext, in += 2 * kNext, out += 2 * kNext) {
    if (HWY_UNLIKELY((!is_covered<Op, T>(in) || !is_covered<Op, T>(in + kNext)))) {
      run_vectors<Op>(writes, 2 * kNext, out, in);
      continue;
    }
    const VectorOf<T> first = Simd<Op>::vector(load(in));
    const VectorOf<T> second = Simd<Op>::vector(load(in + kNext));
    put(writes, first, out, in);
    put(writes, second, out + kNext, in + kNext);
  }
  if (count > 0) run_vectors<Op>(writes, count, out, in);
}

template <class Op, class Out, class... In>
constexpr bool has_vector_body() {
  if constexpr (kHasVectors && Inexact<Out> && (Inexact<In> && ...)) {
    return requires(const In*... in) { Simd<Op>::vector(load(in)...); };
  }
  return false;
}

/// Compilers vectorise bytes far better than bools.
template <class T>
HWY_INLINE T read(const T* in, Index i) {
  if constexpr (std::same_as<T, bool>) return reinterpret_cast<const std::uint8_t*>(in)[i] != 0;
  return in[i];
}

template <class Op, class Out, class... In>
HWY_INLINE void run([[maybe_unused]] Writes writes, Index count, Out* out, const In*... in) {
  if constexpr (has_vector_body<Op, Out, In...>()) {
    const Index tail = count % kLanes<Out>;
    const Index body = count - tail;
    if constexpr (std::floating_point<Out> && std::same_as<List<In...>, List<Out>>) {
      run_vector_pairs<Op>(writes, body, out, in...);
    } else {
      run_vectors<Op>(writes, body, out, in...);
    }
    if (tail == 0) return;
    std::array<Out, kLanes<Out>> results;
    run_vectors<Op, Out, In...>(Writes::cached, kLanes<Out>, results.data(),
                                padded(in + body, tail).data()...);
    std::copy_n(results.begin(), tail, out + body);
  } else if constexpr (requires { Simd<Op>::block(count, out, in...); }) {
    for (Index i = 0; i < count; i += kBlock)
      Simd<Op>::block(std::min(kBlock, count - i), out + i, (in + i)...);
  } else if constexpr (requires { Simd<Op>::easy(*in...); }) {
    for (Index begin = 0; begin < count; begin += kBlock) {
      const Index end = std::min(count, begin + kBlock);
      hwy::MakeUnsigned<Out> hard = 0;
      for (Index i = begin; i < end; ++i) hard |= Simd<Op>::is_easy(in[i]...) ? 0 : 1;
      for (Index i = begin; hard != 0 && i < end; ++i) out[i] = Op::scalar(in[i]...);
      if (hard != 0) continue;
      SPARSOR_INDEPENDENT_ITERATIONS
      for (Index i = begin; i < end; ++i) out[i] = Simd<Op>::easy(in[i]...);
    }
  } else {
    SPARSOR_INDEPENDENT_ITERATIONS
    for (Index i = 0; i < count; ++i) out[i] = Op::scalar(read(in, i)...);
  }
}

template <class Op, class Operands, class Positions>
struct Untyped;

template <class Op, class... In, std::size_t... K>
struct Untyped<Op, List<In...>, std::index_sequence<K...>> {
  template <Writes W, class Out>
  static void loop(void* out, const void* const* in, Index count) {
    run<Op>(W, count, static_cast<Out*>(out), static_cast<const In*>(in[K])...);
  }
};

template <class Op, class... In>
constexpr OpLoops loops_for(List<In...> /*operands*/) {
  OpLoops loops;
  if constexpr (sizeof...(In) > 0) {
    using Out = decltype(Op::scalar(In{}...));
    using Body = Untyped<Op, List<In...>, std::index_sequence_for<In...>>;
    loops.cached = &Body::template loop<Writes::cached, Out>;
    if constexpr (has_vector_body<Op, Out, In...>())
      loops.streamed = &Body::template loop<Writes::streamed, Out>;
  }
  return loops;
}

template <class Op>
constexpr LoopsByDType kLoops =
    for_each_type([]<class T>(T) { return loops_for<Op>(operands_of<Op, T>()); });

template <class... Ops>
constexpr std::array<LoopsByDType, sizeof...(Ops)> table_of(List<Ops...> /*ops*/) {
  return {kLoops<Ops>...};
}

template <class Family>
const LoopsByDType* table() {
  static constexpr auto kTable = table_of(Family{});
  return kTable.data();
}

}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
