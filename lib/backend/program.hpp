// Several primitives in one pass over memory. Each gives the bits that it gives by itself.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "backend/reduce.hpp"
#include "core/scalar.hpp"
#include "ops/signature.hpp"

namespace sparsor::detail {

/// The primitives that a program can hold, without their operands.
namespace work {

struct Apply {
  Signature op;
};
struct Convert {};
/// The operands of these two are contiguous, have the result's dtype, and have several rows.
struct FoldRows {
  Fold fold;
  AroundAxis layout;
};
struct ScanRows {
  Scan scan;
  AroundAxis layout;
};
/// From a contiguous vector that no step of the same program makes.
struct Gather {
  IndexArray positions;
  Item fill;
};

}  // namespace work

using Work = std::variant<work::Apply, work::Convert, work::FoldRows, work::ScanRows, work::Gather>;

inline bool is_elementwise(const Work& work) {
  return std::holds_alternative<work::Apply>(work) || std::holds_alternative<work::Convert>(work);
}

/// The call that an error names.
inline std::string_view name(const Work& work) {
  constexpr std::array<std::string_view, 5> kNames{"", "astype", "reduce", "scan", "take"};
  const auto* apply = std::get_if<work::Apply>(&work);
  return apply != nullptr ? apply->op.name : kNames[work.index()];
}

/// How many elements are gone through for a result of this size.
inline Index span_of(const Work& work, Index size) {
  const auto* fold = std::get_if<work::FoldRows>(&work);
  return fold != nullptr ? size * fold->layout.rows : size;
}

/// Which steps can share a program. Every result is cut into the same number of `lines`, each made
/// from the same line of earlier results, so that a few lines at a time can run in cache.
struct Tiling {
  /// Takes in a step, unless it does not fit. Its result's readers in the program keep to their own
  /// lines if it is cut into `lines_of_readers`, which is 0 if it has none.
  bool try_add(const Work& work, Index size, Index lines_of_readers);

  Index lines = 0;
  Index longest_span = 0;
  /// The layout of the folds that cross lines, and so can only close a program.
  std::optional<AroundAxis> closing{};
};

struct Program {
  struct Operand {
    /// If a step makes them, they have no address and start at that result's first element.
    Strided elements;
    std::optional<Index> step{};
    /// True if element i of the reader is made from element i of that step's result alone.
    bool is_aligned = false;
  };
  struct Step {
    const Work* work;
    std::vector<Operand> operands;
    /// It has no address if only later steps need it.
    Strided result;
    /// True if that address is an operand's. Only this step and earlier ones read it, element for
    /// element, and with nothing but aligned steps before them.
    bool overwrites = false;
  };

  /// Each comes after those that it reads.
  std::vector<Step> steps;
  Tiling tiling;
};

namespace backend {

void run(const Program& program);

}  // namespace backend
}  // namespace sparsor::detail
