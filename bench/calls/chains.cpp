// Chains of ops, fused and not. As in the table, each is both C++ and Python; a, b and c name the
// values that are used twice.
#include "operands.hpp"

namespace bench {
namespace {

using namespace sparsor;

using Several = std::vector<Tensor>;

Several together(const auto&... results) { return {results...}; }
Tensor joined(const Several& results) { return stack(results, 0); }
Tensor joined(const Tensor& result) { return result; }

template <class Chain>
void add(const std::string& title, const std::string& inputs, const std::string& expression,
         const Chain& chain) {
  const std::string row = "chains | " + expression + " | " + inputs + " | " + title;
  const auto add_as = [&](const std::string& who, const auto& call) {
    add_row(row, who, [call] {
      const auto run = [call, in = Operands()] { return call(in.x, in.y, in.z, in.w); };
      return Timed{[run] {
                     const auto result = run();
                     keep(&result);
                   },
                   [run] { save(data_path("result.npy"), joined(run())); }};
    });
  };
  add_as("Sparsor", fuse(chain));
  add_as("unfused", chain);
}

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): the expression is needed as code and as text
#define CHAIN(title, inputs, ...)                                                             \
  add(title, inputs, #__VA_ARGS__,                                                            \
      [](const Tensor& x, [[maybe_unused]] const Tensor& y, [[maybe_unused]] const Tensor& z, \
         [[maybe_unused]] const Tensor& w) {                                                  \
        [[maybe_unused]] std::array<Tensor, 3> named;                                         \
        [[maybe_unused]] auto& [a, b, c] = named;                                             \
        return (__VA_ARGS__);                                                                 \
      })

// NOLINTNEXTLINE(cppcoreguidelines-macro-usage): the same, for the gradient with respect to x
#define GRADIENT(title, inputs, ...)                                           \
  add(title, inputs, "d/dx " #__VA_ARGS__,                                     \
      [](const Tensor& at, [[maybe_unused]] const Tensor& y, const auto&...) { \
        return grad([&](const Tensor& x) { return __VA_ARGS__; })(at);         \
      })

Tensor window(const Tensor& x, Index top, Index left) {
  return slice(slice(x, 0, {top, x.shape()[0] - 2 + top}), 1, {left, x.shape()[1] - 2 + left});
}

}  // namespace

void add_chains() {
  CHAIN("Adam step", "x = real(L); y = real(L); z = positive(L); w = real(L)",
        a = 0.9 * y + 0.1 * w, b = 0.999 * z + 0.001 * square(w),
        together(x - 0.01 * a / (sqrt(b) + 1e-8), a, b));
  CHAIN(
      "Five-point stencil", "x = real(S, S)",
      window(x, 0, 1) + window(x, 2, 1) + window(x, 1, 0) + window(x, 1, 2) - 4 * window(x, 1, 1));
  CHAIN("Squared distance", "x = real(L); y = real(L)", sum(square(x - y)));
  GRADIENT("Gradient of a logistic loss", "x = real(L); y = real(L)", sum(log1p(exp(-y * x))));
  GRADIENT("Gradient of a double well", "x = real(L); y = positive(L)",
           sum(y * square(square(x) - 1) + 0.3 * x));
  CHAIN("GELU in float32", "x = single(real(L))",
        0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))));
  CHAIN("Layer normalisation", "x = real(L // 200, 200); y = real(200); z = real(200)",
        a = x - mean(x, 1, KeepDims::yes),
        a * rsqrt(mean(square(a), 1, KeepDims::yes) + 1e-5) * y + z);
  CHAIN("Polynomial of degree 6", "x = real(L)",
        (((((0.1 * x + 0.2) * x - 0.3) * x + 0.4) * x - 0.5) * x + 0.6) * x - 0.7);
  CHAIN("Distances on a sphere", "x = unit(L); y = real(L)",
        2 * asin(sqrt(square(sin((x - 0.9) / 2)) + 0.62 * cos(x) * square(sin((y - 0.2) / 2)))));
  CHAIN("Huber loss", "x = real(L); y = real(L)", a = abs(x - y),
        mean(where(a < 1, 0.5 * square(a), a - 0.5)));
  CHAIN("Complex phase step", "x = complex(L // 2); y = real(L // 2)",
        x * make_complex(cos(0.1 * y), -sin(0.1 * y)));
  CHAIN("Gaussian kernel sums", "x = real(S, 1); y = real(S); z = real(S)",
        sum(exp(-0.5 * square(x - y)) * z, 1));
  CHAIN("Cosines of rows", "x = real(L // 32, 32); y = real(L // 32, 32)",
        sum(x * y, 1) / sqrt(sum(x * x, 1) * sum(y * y, 1)));
  CHAIN("Quantising", "x = single(real(L))",
        astype(clip(floor(64 * x) + 128, 0, 255), DType::int32));
}

}  // namespace bench
