#include "backend/cpu/elementwise/loops.hpp"

#include "core/fail.hpp"

namespace sparsor {

using namespace detail;

namespace {

template <class Op>
const OpEntry& entry(std::span<const OpEntry> table, Op op) {
  const auto position = static_cast<std::size_t>(op);
  if (position >= table.size()) fail<ValueError>("apply", "no op is number ", position);
  return table[position];
}

template <class Op>
Op named(std::string_view call, std::span<const OpEntry> table, std::string_view name) {
  std::string known;
  for (const OpEntry& op : table) {
    if (op.name == name) return static_cast<Op>(&op - table.data());
    known.append(known.empty() ? "" : ", ").append(op.name);
  }
  fail<ValueError>(call, "no op is named '", name, "'; the names are ", known);
}

}  // namespace

std::string_view name(UnaryOp op) { return entry(unary_table(), op).name; }

UnaryOp unary_op(std::string_view name) { return named<UnaryOp>("unary_op", unary_table(), name); }

std::string_view name(BinaryOp op) { return entry(binary_table(), op).name; }

BinaryOp binary_op(std::string_view name) {
  return named<BinaryOp>("binary_op", binary_table(), name);
}

const Kernel& detail::find_kernel(const OpEntry& op, DType dtype) {
  const Kernel& kernel = op.kernels[static_cast<std::size_t>(dtype)];
  if (kernel.loop == nullptr) fail<DTypeError>(op.name, "not defined for ", dtype);
  return kernel;
}

const Kernel& detail::find_kernel(UnaryOp op, DType dtype) {
  return find_kernel(entry(unary_table(), op), dtype);
}

const Kernel& detail::find_kernel(BinaryOp op, DType dtype) {
  return find_kernel(entry(binary_table(), op), dtype);
}

}  // namespace sparsor
