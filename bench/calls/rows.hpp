// How a row of the table of calls is written.
#pragma once

#include "operands.hpp"

namespace bench {

using namespace sparsor;

/// That of the rows that are added next.
inline std::string family;

inline void write(const Tensor& result) { save(data_path("result.npy"), result); }
inline void write(bool result) { write(full({}, result, DType::boolean)); }
inline void write(const SparseTensor& result) {
  save(data_path("result.indices.npy"), result.indices());
  write(result.values());
}

template <class Call>
void add(const std::string& expression, const std::string& inputs, const Call& call) {
  add_row(family + " | " + expression + " | " + inputs, "Sparsor", [call] {
    const auto run = [call, in = Operands()] { return call(in.x, in.y, in.z, in.s, in.t); };
    return Timed{[run] {
                   const auto result = run();
                   keep(&result);
                 },
                 [run] { write(run()); }};
  });
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): the expression is needed as code and as text
#define CALL(inputs, ...)                                                          \
  add(#__VA_ARGS__, inputs,                                                        \
      []([[maybe_unused]] const Tensor& x, [[maybe_unused]] const Tensor& y,       \
         [[maybe_unused]] const Tensor& z, [[maybe_unused]] const SparseTensor& s, \
         [[maybe_unused]] const SparseTensor& t) { return __VA_ARGS__; })

void add_linear_algebra();

}  // namespace bench
