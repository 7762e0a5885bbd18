// What the sparsor command does once its flags are parsed.
#pragma once

#include <iosfwd>
#include <string>

#include <sparsor/io.hpp>

namespace sparsor::tool {

struct Input {
  std::string path;
  ReadOptions options;
  /// As they were typed: positions, unless some column is no number.
  std::vector<std::string> index_columns, value_column;
};

void show_info(const Input& input, std::ostream& out);
void apply_op(const std::string& op, const Input& input, const std::string& output);
void convert(const Input& input, const std::string& output);
void draw_pattern(const Input& input, const std::string& output);

}  // namespace sparsor::tool
