#include "commands.hpp"

#include <ostream>

#include <sparsor/sparsor.hpp>

namespace sparsor::tool {

void show_info(const Input& input, std::ostream& out) {
  out << load_sparse(input.path, input.options) << '\n';
}

void apply_op(const std::string& op, const Input& input, const std::string& output) {
  const UnaryOp chosen = unary_op(op);
  save(output, apply(chosen, load_sparse(input.path, input.options)));
}

}  // namespace sparsor::tool
