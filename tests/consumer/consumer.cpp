// Reaches each library that Sparsor links: TBB, Highway, BLAS, libzip, zlib and SuiteSparse.
#include <sparsor/sparsor.hpp>
#ifdef WITH_SOLVE
#include <sparsor/solve.hpp>
#endif

int main() {
  using namespace sparsor;
  save("consumer.npz", 4 * sparse_eye(300));
  const SparseTensor a = sqrt(load_sparse("consumer.npz"));
  Tensor x = matmul(to_dense(a), ones({300}));
#ifdef WITH_SOLVE
  x = 2 * solve(a, x);
#endif
  return allclose(x, full({300}, 2)) ? 0 : 1;
}
