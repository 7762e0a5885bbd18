// Changing how a tensor is split. What communicates here is called inside `Group::together`.
#pragma once

#include "mpi/collectives.hpp"

namespace sparsor::detail {

inline bool is_sparse(const Spread& x) { return std::holds_alternative<SparseTensor>(x.part); }
inline bool is_split(const Spread& x) { return x.partition != nullptr; }
inline bool is_split_as(const Spread& x, int axis, const Partition& partition) {
  return is_split(x) && x.axis == axis && (x.partition == partition || *x.partition == *partition);
}
/// The part of `wanted` that lies in `held`, counted from the start of that.
inline Interval within(Interval wanted, Interval held) {
  return {std::clamp(wanted.begin, held.begin, held.end) - held.begin,
          std::clamp(wanted.end, held.begin, held.end) - held.begin};
}
/// f of a tensor of either kind.
template <class F>
AnyOperand of_either(const AnyOperand& x, const F& f) {
  return std::visit([&](const auto& tensor) -> AnyOperand { return f(tensor); }, x);
}

/// The operands' one group. ValueError if they have several.
GroupPtr group_of(std::string_view call, std::span<const Spread> operands);
Call call_on(std::string_view name, std::span<const Spread> operands, std::string settings = {});
/// `together` for a call with these operands.
template <class Work>
auto together(std::string_view call, std::span<const Spread> operands, const Work& work) {
  return together(*group_of(call, operands), call_on(call, operands), work);
}
/// As for a sparse tensor, with the whole's shape in the error. A dense x passes.
void require_zero_fill(std::string_view call, const Spread& x);
/// ShapeError if there is no axis to split.
void require_rows(std::string_view call, const Shape& shape);
/// For an axis of a split x: its own ranges if the extents agree, and otherwise even ones.
Partition partition_for(const Spread& x, int axis);
Partition even_partition(Index extent, int ranks);

/// The whole, on every rank.
AnyOperand whole(std::string_view call, const Spread& x);
AnyOperand for_own_use(const GroupPtr& group, const AnyOperand& x);
/// x split in this way. A whole x takes no communication.
Spread split_as(std::string_view call, const GroupPtr& group, const Spread& x, int axis,
                const Partition& partition);

}  // namespace sparsor::detail
