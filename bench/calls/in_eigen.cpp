// The chains as Eigen's array expressions, on one thread, with gradients worked out by hand.
#include <Eigen/Core>

#include "operands.hpp"

namespace bench {
namespace {

using sparsor::DType;
using sparsor::Tensor;

template <class T = double>
using Vector = Eigen::Array<T, Eigen::Dynamic, 1>;
using Matrix = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T = double>
auto vector(const Tensor& x) {
  return Eigen::Map<const Vector<T>>(x.data<T>().data(), x.size());
}
auto matrix(const Tensor& x) {
  return Eigen::Map<const Matrix>(x.data<double>().data(), x.shape()[0], x.shape()[1]);
}

Tensor flat(double number) { return sparsor::full({1}, number); }
Tensor flat(const auto& array) { return copy(Tensor::borrow(array.data(), {array.size()})); }

template <class Chain>
void add(const std::string& title, const Chain& chain) {
  add_row(title, "Eigen", [chain] {
    const auto run = [chain, in = Operands()] { return chain(in); };
    const auto agrees = [run] {
      const Tensor ours = reshape(Operands::dense("result"), {-1});
      const double tolerance = ours.dtype() == DType::float32 ? 1e-5 : 1e-10;
      return allclose(flat(run()), ours, tolerance, tolerance);
    };
    return Timed{.call =
                     [run] {
                       const auto result = run();
                       keep(&result);
                     },
                 .agrees = agrees};
  });
}

}  // namespace

void add_eigen_chains() {
  using In = const Operands&;
  add("Adam step", [](In in) {
    Eigen::ArrayX3d next(in.x.size(), 3);
    next.col(1) = 0.9 * vector(in.y) + 0.1 * vector(in.w);
    next.col(2) = 0.999 * vector(in.z) + 0.001 * vector(in.w).square();
    next.col(0) = vector(in.x) - 0.01 * next.col(1) / (next.col(2).sqrt() + 1e-8);
    return next;
  });
  add("Five-point stencil", [](In in) -> Matrix {
    const auto x = matrix(in.x);
    const auto at = [&](int top, int left) {
      return x.block(top, left, x.rows() - 2, x.cols() - 2);
    };
    return at(0, 1) + at(2, 1) + at(1, 0) + at(1, 2) - 4 * at(1, 1);
  });
  add("Squared distance", [](In in) { return (vector(in.x) - vector(in.y)).square().sum(); });
  add("Gradient of a logistic loss",
      [](In in) -> Vector<> { return -vector(in.y) / (1 + (vector(in.y) * vector(in.x)).exp()); });
  add("Gradient of a double well", [](In in) -> Vector<> {
    return 4 * vector(in.y) * vector(in.x) * (vector(in.x).square() - 1) + 0.3;
  });
  add("GELU in float32", [](In in) -> Vector<float> {
    const auto x = vector<float>(in.x);
    return 0.5F * x * (1 + (0.7978845608F * (x + 0.044715F * x.cube())).tanh());
  });
  add("Layer normalisation", [](In in) {
    Matrix out(in.x.shape()[0], in.x.shape()[1]);
    for (Eigen::Index row = 0; row < out.rows(); ++row) {
      auto a = out.row(row).transpose();
      a = matrix(in.x).row(row) - matrix(in.x).row(row).mean();
      a = a * (1 / std::sqrt(a.square().mean() + 1e-5)) * vector(in.y) + vector(in.z);
    }
    return out;
  });
  add("Polynomial of degree 6", [](In in) -> Vector<> {
    const auto x = vector(in.x);
    return (((((0.1 * x + 0.2) * x - 0.3) * x + 0.4) * x - 0.5) * x + 0.6) * x - 0.7;
  });
  add("Distances on a sphere", [](In in) -> Vector<> {
    const auto haversine = [](const auto& angle) { return (angle / 2).sin().square(); };
    const auto x = vector(in.x);
    return 2 * (haversine(x - 0.9) + 0.62 * x.cos() * haversine(vector(in.y) - 0.2)).sqrt().asin();
  });
  add("Huber loss", [](In in) {
    const auto a = (vector(in.x) - vector(in.y)).abs();
    return (a < 1).select(0.5 * a.square(), a - 0.5).mean();
  });
  add("Complex phase step", [](In in) -> Vector<std::complex<double>> {
    const auto phase = [](double y) { return std::polar(1.0, -0.1 * y); };
    return vector<std::complex<double>>(in.x) * vector(in.y).unaryExpr(phase);
  });
  add("Gaussian kernel sums", [](In in) -> Vector<> {
    return vector(in.x).unaryExpr([&](double x) {
      return ((-0.5 * (x - vector(in.y)).square()).exp() * vector(in.z)).sum();
    });
  });
  add("Cosines of rows", [](In in) -> Vector<> {
    const auto x = matrix(in.x);
    const auto y = matrix(in.y);
    return (x * y).rowwise().sum() /
           (x.square().rowwise().sum() * y.square().rowwise().sum()).sqrt();
  });
  add("Quantising", [](In in) -> Vector<std::int32_t> {
    return ((64 * vector<float>(in.x)).floor() + 128).max(0.0F).min(255.0F).cast<std::int32_t>();
  });
}

}  // namespace bench
