// Recovers the conductivity of a plate from the potentials that a few sources raise in it, by
// gradient descent through the assembly and the solve of its Poisson problem.
#include <cmath>
#include <fstream>

#include <sparsor/solve.hpp>
#include <sparsor/sparsor.hpp>

#include "example.hpp"

using namespace sparsor;

namespace {

constexpr Index kSide = 20;
constexpr Index kNodes = kSide * kSide;

/// A grid of nodes, each joined to its neighbours. Those on the rim are also joined to the ground.
class Plate {
 public:
  Plate() {
    const Tensor nodes = reshape(arange(kNodes), {kSide, kSide});
    const auto ends = [&](const Slice& range) {
      return concatenate(
          {reshape(slice(nodes, 0, range), {-1}), reshape(slice(nodes, 1, range), {-1})}, 0);
    };
    from_ = ends({.stop = -1});
    to_ = ends({.start = 1});
    rim_ = concatenate(
        {select(nodes, 0, 0), select(nodes, 0, -1), select(nodes, 1, 0), select(nodes, 1, -1)}, 0);
    const Tensor at = stack({concatenate({from_, to_, from_, to_, rim_}, 0),
                             concatenate({from_, to_, to_, from_, rim_}, 0)},
                            1);
    pattern_ = SparseTensor(at, zeros({at.shape()[0]}), {kNodes, kNodes});
    slots_ = locate(pattern_, at);
  }

  Tensor potentials(const Tensor& conductivity, const Tensor& sources) const {
    const Tensor link = sqrt(take(conductivity, from_, 0) * take(conductivity, to_, 0));
    const Tensor parts = concatenate({link, link, -link, -link, take(conductivity, rim_, 0)}, 0);
    return solve(pattern_.with_values(segment_sum(parts, slots_, pattern_.nnz())), sources);
  }

 private:
  Tensor from_, to_, rim_, slots_;
  SparseTensor pattern_;
};

Tensor bump(double row, double column, double width) {
  const Tensor x = linspace(0, 1, kSide);
  return reshape(exp((square(expand_dims(x, 1) - row) + square(x - column)) / -(width * width)),
                 {-1});
}

void draw_field(std::ostream& svg, const char* title, const Tensor& log_conductivity, Index left) {
  svg << "<text x='" << left << "' y='-0.6' font-size='1.3' font-family='sans-serif'>" << title
      << "</text>\n";
  for (Index node = 0; node < kNodes; ++node) {
    const auto value = log_conductivity.at<double>({node});
    svg << "<path d='M" << left + (node % kSide) << ' ' << node / kSide << "h1v1h-1' fill='hsl("
        << (value > 0 ? 15 : 215) << ",75%," << std::lround(100 - (48 * std::abs(value)))
        << "%)'/>\n";
  }
}

void draw(const char* path, const Tensor& truth, const Tensor& recovered) {
  std::ofstream svg;
  svg.exceptions(std::ios::failbit | std::ios::badbit);
  svg.open(path);
  svg << "<svg xmlns='http://www.w3.org/2000/svg' viewBox='-1 -2.5 44 23.5' width='528' "
         "shape-rendering='crispEdges'>\n<path d='M-1-3h44v24h-44' fill='white'/>\n";
  draw_field(svg, "true conductivity", truth, 0);
  draw_field(svg, "recovered", recovered, kSide + 2);
  svg << "</svg>\n";
}

bool recover(Arguments arguments) {
  const Plate plate;
  const Tensor truth = (1.2 * bump(0.3, 0.35, 0.18)) - bump(0.7, 0.68, 0.15);
  const Tensor sources = random_normal({kNodes, 4}, 1);
  const Tensor observed = plate.potentials(exp(truth), sources);
  const auto loss = [&](const Tensor& field) {
    return sum(square(plate.potentials(exp(field), sources) - observed));
  };

  Tensor field = zeros({kNodes});  // the logarithm of the conductivity, which keeps that positive
  Tensor velocity = zeros({kNodes});
  for (int step = 0; step <= 300; ++step) {
    const auto [value, gradient] = value_and_grad(loss)(field);
    velocity = (0.9 * velocity) - (0.02 * gradient);
    field += velocity;
    if (step % 50 == 0) std::cout << "step " << step << ": loss " << value.item<double>() << '\n';
  }

  draw(arguments[0], truth, field);
  const auto error = (norm(field - truth) / norm(truth)).item<double>();
  std::cout << "relative error: " << error << '\n';
  return error < 0.02;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "conductivity PICTURE.svg", 1, recover);
}
