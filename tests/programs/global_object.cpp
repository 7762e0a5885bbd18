// Uses the library before, in and after main. Its own statics are made after this program's global
// object, so any that had a destructor would be gone when that object's runs.
#include <cstdlib>

#include <sparsor/sparsor.hpp>

namespace {

using namespace sparsor;

void require_working() noexcept try {
  constexpr Index kOrder = 100000;
  const auto loss = [](const SparseTensor& a, const Tensor& x) {
    return sum(matmul(transpose(a), exp(x)));
  };
  const auto [da, dx] = grad(loss)(sparse_eye(kOrder), zeros({kOrder}));
  save(SPARSOR_FILE, da);
  if (!allclose(solve(eye(40), matmul(eye(40), slice(dx, 0, {0, 40}))), ones({40})) ||
      !allclose(load_sparse(SPARSOR_FILE), sparse_eye(kOrder)) ||
      SparseTensor().shape() != Shape{0}) {
    std::abort();
  }
} catch (...) {
  std::abort();
}

struct Global {
  Global() noexcept {
    if (std::getenv("USE_BEFORE_MAIN") != nullptr) require_working();
  }
  Global(const Global&) = delete;
  Global& operator=(const Global&) = delete;
  ~Global() { require_working(); }
} const global;

}  // namespace

int main() { require_working(); }
