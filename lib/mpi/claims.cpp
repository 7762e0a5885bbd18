#include "mpi/claims.hpp"

#include "core/fail.hpp"

namespace sparsor::detail {
namespace {

template <class T>
std::string one_for_each_operand(const std::vector<T>& items) {
  std::string words;
  for (const T& item : items) words += text(words.empty() ? "" : " with ", item);
  return words;
}

}  // namespace

Index hash_of(const Call& call, const Claim& claim) {
  std::uint64_t hash = 0;
  const auto add = [&](auto number) {
    hash = (hash ^ static_cast<std::uint64_t>(number)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  };
  const auto add_shape = [&](const Shape& shape) {
    add(shape.size());
    for (const Index extent : shape) add(extent);
  };
  for (const std::string_view words : {call.name, std::string_view(call.settings), claim.call})
    add(std::hash<std::string_view>()(words));
  for (const Shape& shape : call.shapes) add_shape(shape);
  for (const DType dtype : call.dtypes) add(dtype);
  add_shape(claim.shape);
  add(claim.dtype);
  return static_cast<Index>(hash);
}

std::exception_ptr difference_from_first(const Call& call, const Claim& claim,
                                         FunctionRef<std::string(const std::string&)> of_first) {
  constexpr std::string_view kSameCalls = "; all must make the same calls";
  const std::string_view name = call.name.empty() ? claim.call : call.name;
  std::exception_ptr difference;
  const auto compare = [&]<class E>(const std::string& own, std::string_view remedy = "") {
    const std::string first = of_first(own);
    if (own == first || difference) return;
    difference = std::make_exception_ptr(
        E(text(name, ": the ranks disagree: the first ", first, ", and this one ", own, remedy)));
  };
  compare.operator()<ValueError>(text("is at ", name), kSameCalls);
  compare.operator()<ShapeError>(
      text("has ", call.shapes_are, ' ', one_for_each_operand(call.shapes)));
  compare.operator()<DTypeError>(text("has ", one_for_each_operand(call.dtypes)));
  compare.operator()<ValueError>(call.settings);
  compare.operator()<ValueError>(text("is at ", claim.call), kSameCalls);
  compare.operator()<ShapeError>(text("sends shape ", claim.shape));
  compare.operator()<DTypeError>(text("sends ", claim.dtype));
  return difference;
}

}  // namespace sparsor::detail
