// What the suites of sharded tensors share. Every rank draws the same random numbers.
#pragma once

#include <sparsor/mpi.hpp>

#include "support/support.hpp"

namespace sparsor::test {

int own_rank();
int rank_count();
inline auto several_ranks() {
  return boost::unit_test::precondition([](auto) { return rank_count() > 1; });
}

/// Rows that are cut at random, so that a rank often has none.
template <AnyTensor T>
mpi::Sharded<T> cut_at_random(Rng& rng, const T& whole) {
  std::vector<Index> cuts{0, whole.shape()[0]};
  for (int r = 1; r < rank_count(); ++r) cuts.push_back(below(rng, whole.shape()[0] + 1));
  std::ranges::sort(cuts);
  const T own = slice(stop_gradient(whole), 0, {cuts[own_rank()], cuts[own_rank() + 1]});
  return mpi::shard_like(whole, mpi::Sharded(own, MPI_COMM_WORLD));
}

template <class X>
Tensor dense_whole(const X& x) {
  if constexpr (std::same_as<X, Tensor>) {
    return x;
  } else if constexpr (std::same_as<X, SparseTensor>) {
    return to_dense(x);
  } else {
    return dense_whole(mpi::gather(x));
  }
}

/// The same to rounding, for results of a few terms near 1.
template <class X, class Y>
Check agrees(const X& got, const Y& want, double roundings = 64) {
  const Tensor wanted = dense_whole(want);
  return near(dense_whole(got), wanted, roundings * epsilon_of(wanted.dtype()),
              std::max(largest(wanted), 1.0));
}

/// What this rank hands to MPI, seen through its profiling interface.
struct Traffic {
  Index calls = 0, bytes_to_peers = 0;
  bool is_from_one_thread = true;
};
Traffic traffic_of(const std::function<void()>& f);

}  // namespace sparsor::test
