// Counts the triangles of an undirected graph whose links are ones. The product of two steps is
// never formed: the third link says which of its entries are needed.
#include "example.hpp"

using namespace sparsor;

namespace {

bool count_triangles(Arguments arguments) {
  const SparseTensor lower = tril(load_sparse(arguments[0]), -1);
  report("triangles", einsum("ij,jk,ik->", lower, lower, lower));
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  return run_example(argc, argv, "triangles FILE", 1, count_triangles);
}
