#include <boost/test/unit_test.hpp>

#include "ranks.hpp"

int sparsor::test::own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int sparsor::test::rank_count() {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  return size;
}

int main(int argc, char** argv) {
  using namespace sparsor;
  if (!test::throws<ValueError>([] { mpi::shard(ones(3), MPI_COMM_WORLD); }, {"MPI_Init"}))
    return 1;
  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  const auto outlasting = mpi::shard(ones(3), MPI_COMM_WORLD);
  const int status = boost::unit_test::unit_test_main([] { return true; }, argc, argv);
  const auto is_refused = [&] {
    return test::throws<ValueError>([&] { sum(outlasting); }, {"MPI_Finalize"});
  };
  // One rank calls by itself, twice, while the others end.
  if (test::own_rank() == 1 && !(is_refused() && is_refused())) return 1;
  MPI_Finalize();
  return is_refused() ? status : 1;
}
