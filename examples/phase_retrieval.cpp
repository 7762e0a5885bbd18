// Recovers a complex signal from the magnitudes of random measurements, by gradient descent.
#include <sparsor/sparsor.hpp>

#include "example.hpp"

using namespace sparsor;

namespace {

bool retrieve(Arguments /*arguments*/) {
  constexpr Index kLength = 64;
  const Tensor signal = random_normal({kLength}, 1, DType::complex128);
  const Tensor sensors = random_normal({10 * kLength, kLength}, 2, DType::complex128);
  const Tensor magnitudes = abs(matmul(sensors, signal));

  const auto loss = [&](const Tensor& z) {
    return mean(square(abs(matmul(sensors, z)) - magnitudes));
  };
  Tensor guess = random_normal({kLength}, 3, DType::complex128);
  for (int step = 0; step <= 400; ++step) {
    const auto [value, gradient] = value_and_grad(loss)(guess);
    guess -= 0.4 * gradient;
    if (step % 50 == 0) std::cout << "step " << step << ": loss " << value.item<double>() << '\n';
  }

  // Magnitudes say nothing of a phase that all elements share, so the best one is taken.
  const Tensor phase = sign(sum(conj(guess) * signal));
  const auto error = (norm((guess * phase) - signal) / norm(signal)).item<double>();
  std::cout << "relative error: " << error << '\n';
  return error < 1e-6;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "phase_retrieval", 0, retrieve); }
