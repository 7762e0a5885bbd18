#include "backend/cpu/program/accumulator.hpp"

#include "backend/cpu/target.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/program/accumulator.cpp"
#include <hwy/foreach_target.h>

#include "backend/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparsor::detail::HWY_NAMESPACE {
namespace {

template <Move M, class V>
HWY_INLINE V combined(V value, V other) {
  if constexpr (M == Move::add) return value + other;
  if constexpr (M == Move::sub) return value - other;
  if constexpr (M == Move::mul) return value * other;
  if constexpr (M == Move::div) return value / other;
  if constexpr (M == Move::sub_from) return other - value;
  if constexpr (M == Move::div_into) return other / value;
  return other;
}

template <Move M, class T, class... V>
HWY_INLINE void combine(const T* slot, Index at, bool is_number, V&... values) {
  const hn::DFromV<std::common_type_t<V...>> d;
  if (is_number) {
    const auto number = hn::Set(d, *slot);
    ((values = combined<M>(values, number)), ...);
  } else {
    ((values = combined<M>(values, hn::LoadU(d, slot + at)), at += hn::MaxLanes(d)), ...);
  }
}

/// Takes as many elements at a time as the values hold, which `count` must reach. The last step
/// goes over some elements again.
template <class T, class... V>
HWY_INLINE void run_terms(std::span<const AccumulatorTerm> terms, std::byte* const* slots,
                          Index count, V... values) {
  const hn::DFromV<std::common_type_t<V...>> d;
  constexpr Index kStep = sizeof...(V) * hn::MaxLanes(d);
  for (Index done = 0; done < count; done += kStep) {
    const Index at = std::min(done, count - kStep);
    for (const auto [move, is_number, number] : terms) {
      T* slot = reinterpret_cast<T*>(slots[number]);
      switch (move) {
        case Move::load: combine<Move::load>(slot, at, is_number, values...); break;
        case Move::add: combine<Move::add>(slot, at, is_number, values...); break;
        case Move::sub: combine<Move::sub>(slot, at, is_number, values...); break;
        case Move::mul: combine<Move::mul>(slot, at, is_number, values...); break;
        case Move::div: combine<Move::div>(slot, at, is_number, values...); break;
        case Move::sub_from: combine<Move::sub_from>(slot, at, is_number, values...); break;
        case Move::div_into: combine<Move::div_into>(slot, at, is_number, values...); break;
        case Move::neg: ((values = hn::Neg(values)), ...); break;
        case Move::abs: ((values = hn::Abs(values)), ...); break;
        case Move::square: ((values = values * values), ...); break;
        case Move::store: ((hn::StoreU(values, d, slot + at), slot += hn::MaxLanes(d)), ...); break;
      }
    }
  }
}

template <class T>
void accumulate(std::span<const AccumulatorTerm> terms, std::byte* const* slots, Index count) {
  const auto v = hn::Zero(Tag<T>());
  if (count >= 8 * kLanes<T>) return run_terms<T>(terms, slots, count, v, v, v, v, v, v, v, v);
  if (count >= kLanes<T>) return run_terms<T>(terms, slots, count, v);
  run_terms<T>(terms, slots, count, hn::Zero(hn::CappedTag<T, 1>()));
}

}  // namespace
}  // namespace sparsor::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparsor::detail {

std::optional<Move> move_for(const Signature& op) {
  constexpr std::array<std::pair<AnyOp, Move>, 7> kMoves{{{BinaryOp::add, Move::add},
                                                          {BinaryOp::sub, Move::sub},
                                                          {BinaryOp::mul, Move::mul},
                                                          {BinaryOp::div, Move::div},
                                                          {UnaryOp::neg, Move::neg},
                                                          {UnaryOp::abs, Move::abs},
                                                          {UnaryOp::square, Move::square}}};
  if (op.inputs[0] != DType::float32 && op.inputs[0] != DType::float64) return std::nullopt;
  for (const auto& [known, move] : kMoves) {
    if (known.family == op.op.family && known.number == op.op.number) return move;
  }
  return std::nullopt;
}

Move exchanged(Move move) {
  if (move == Move::sub) return Move::sub_from;
  return move == Move::div ? Move::div_into : move;
}

Accumulator accumulator_for(DType dtype) {
  static const Accumulator single = SPARSOR_FOR_TARGET(accumulate<float>);
  static const Accumulator wide = SPARSOR_FOR_TARGET(accumulate<double>);
  return dtype == DType::float32 ? single : wide;
}

}  // namespace sparsor::detail
#endif
