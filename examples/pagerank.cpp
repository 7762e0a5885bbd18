// PageRank of a graph in a Matrix Market file, where entry (i, j) is a link from i to j.
#include <algorithm>

#include <sparsor/sparsor.hpp>

#include "example.hpp"

using namespace sparsor;

namespace {

bool rank_pages(Arguments arguments) {
  constexpr double kDamping = 0.85;
  const SparseTensor links = prune(abs(load_sparse(arguments[0])));
  const SparseTensor moves = transpose(links / sum(links, 1, KeepDims::yes));
  const Index pages = links.shape()[0];

  Tensor rank = ones({pages}) / pages;
  double change = 1;
  for (int step = 0; step < 500 && change > 1e-12; ++step) {
    Tensor next = kDamping * matmul(moves, rank);
    next += (1 - sum(next)) / pages;  // random jumps, and all moves from a page with no links
    change = sum(abs(next - rank)).item<double>();
    rank = next;
  }

  const Tensor order = argsort(-rank);
  for (Index place = 0; place < std::min<Index>(pages, 5); ++place) {
    const auto page = order.at<Index>({place});
    std::cout << "page " << page + 1 << ": " << rank.at<double>({page}) << '\n';
  }
  return change <= 1e-12;
}

}  // namespace

int main(int argc, char** argv) { return run_example(argc, argv, "pagerank FILE", 1, rank_pages); }
