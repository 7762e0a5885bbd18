#include "ops/signature.hpp"

#include <span>

#include "ops/list.hpp"

namespace sparsor {

using namespace detail;

namespace {

using Signatures = std::array<Signature, kDTypeCount>;

template <class Op, class Stored, class... In>
constexpr Signature describe(AnyOp op, List<In...> /*operands*/) {
  if constexpr (sizeof...(In) == 0) {
    return {Op::kName};
  } else {
    using Out = decltype(Op::scalar(In{}...));
    const bool rounds_to_half = std::same_as<Stored, float16> && std::same_as<Out, float>;
    return {Op::kName,
            op,
            dtype_of<Stored>,
            sizeof...(In),
            {dtype_of<In>...},
            dtype_of<Out>,
            rounds_to_half ? DType::float16 : dtype_of<Out>,
            std::derived_from<Op, RefusesSomeIntegers> && Integer<Out>};
  }
}

template <class Op>
constexpr Signatures describe(AnyOp op) {
  return for_each_type([op]<class T>(T) { return describe<Op, T>(op, ops::operands_of<Op, T>()); });
}

template <class Enum, class... Ops>
constexpr std::array<Signatures, sizeof...(Ops)> describe_all(List<Ops...> /*ops*/) {
  int number = 0;
  return {describe<Ops>(static_cast<Enum>(number++))...};
}

constexpr auto kUnary = describe_all<UnaryOp>(ops::UnaryOps{});
constexpr auto kBinary = describe_all<BinaryOp>(ops::BinaryOps{});
constexpr auto kWeighted = describe_all<Weighted>(ops::WeightedOps{});
constexpr auto kInternal = describe_all<InternalOp>(ops::InternalOps{});
constexpr std::array<std::span<const Signatures>, 4> kFamilies{kUnary, kBinary, kWeighted,
                                                               kInternal};

const Signatures& signatures_of(AnyOp op) {
  if (op.number >= kFamilies[op.family].size())
    fail<ValueError>("apply", "no op is number ", op.number);
  return kFamilies[op.family][op.number];
}

template <class Enum>
Enum named(std::string_view call, std::span<const Signatures> family, std::string_view name) {
  std::string known;
  for (const Signatures& op : family) {
    if (op[0].name == name) return static_cast<Enum>(&op - family.data());
    known.append(known.empty() ? "" : ", ").append(op[0].name);
  }
  fail<ValueError>(call, "no op is named '", name, "'; the names are ", known);
}

}  // namespace

std::string_view name(UnaryOp op) { return signatures_of(op)[0].name; }

std::string_view name(BinaryOp op) { return signatures_of(op)[0].name; }

UnaryOp unary_op(std::string_view name) { return named<UnaryOp>("unary_op", kUnary, name); }

BinaryOp binary_op(std::string_view name) { return named<BinaryOp>("binary_op", kBinary, name); }

const Signature& detail::signature(AnyOp op, DType promoted) {
  const Signature& found = signatures_of(op)[static_cast<std::size_t>(promoted)];
  if (found.arity == 0) fail<DTypeError>(found.name, "not defined for ", promoted);
  return found;
}

}  // namespace sparsor
