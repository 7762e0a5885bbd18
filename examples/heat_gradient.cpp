// The gradient, by a field of diffusivities and by the starting field, through thousands of
// explicit steps of the heat equation. Checkpoints keep the memory small.
#include "example.hpp"

using namespace sparsor;

namespace {

/// The edges are held at 0.
Tensor stepped(const Tensor& u, const Tensor& rate) {
  const Tensor framed = pad(pad(u, 0, 1, 1), 1, 1, 1);
  const Tensor neighbours = slice(framed, {{0, -2}, {1, -1}}) + slice(framed, {{2}, {1, -1}}) +
                            slice(framed, {{1, -1}, {0, -2}}) + slice(framed, {{1, -1}, {2}});
  return u + rate * (neighbours - 4 * u);
}

bool differentiate(Arguments arguments) {
  constexpr Index kStepsInBlock = 40;
  const Index side = argument_or(arguments, 0, 256);
  const Index blocks = argument_or(arguments, 1, 50);
  const auto final_energy = [&](Tensor u, const Tensor& rate) {
    const auto advance = checkpoint([&](Tensor v) {
      for (Index step = 0; step < kStepsInBlock; ++step) v = stepped(v, rate);
      return v;
    });
    for (Index block = 0; block < blocks; ++block) u = advance(u);
    return sum(square(u));
  };

  const Tensor start = scrambled_numbers(side, side);
  const auto [energy, by_start, by_rate] =
      value_and_grad(fuse(final_energy))(start, 0.1 + 0.1 * transpose(start));
  report("energy", energy);
  report("slope by all the rates", sum(by_rate));
  // The energy is quadratic in the start.
  return allclose(dot(by_start, start), 2 * energy, 1e-10);
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "heat_gradient [SIDE [BLOCKS_OF_40_STEPS]]", 0, differentiate);
}
