// Loads a positive definite matrix on every rank, and measures its product and a solve by CG.
// The first rank prints the figures as JSON.
#include <sys/resource.h>

#include <algorithm>
#include <iomanip>
#include <iostream>

#include <sparsor/mpi.hpp>
#include <sparsor/sparsor.hpp>

using namespace sparsor;

namespace {

int own_rank = 0;
double bytes_sent = 0;

/// The median of some samples, each of which lasts until the slowest rank ends.
double milliseconds(int samples, int repeats, const std::function<void()>& f) {
  std::vector<double> times;
  for (int sample = 0; sample < samples; ++sample) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int k = 0; k < repeats; ++k) f();
    MPI_Barrier(MPI_COMM_WORLD);
    times.push_back(1e3 * (MPI_Wtime() - start) / repeats);
  }
  return median(Tensor(times)).item<double>();
}

double bytes_sent_by(const std::function<void()>& f) {
  bytes_sent = 0;
  f();
  return bytes_sent;
}

double peak_mebibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) / 1024;  // NOLINT(*-union-access): glibc's layout
}

void measure(const char* path, bool is_timed) {
  const ThreadLimit one_thread(1);
  std::map<std::string, double> figures{{"idle_mib", peak_mebibytes()}};
  std::optional<mpi::Sharded<SparseTensor>> loaded;
  figures["load_bytes"] = bytes_sent_by([&] { loaded = mpi::load_sparse(path, MPI_COMM_WORLD); });
  const mpi::Sharded<SparseTensor>& a = loaded.value();
  figures["load_mib"] = peak_mebibytes();
  const Index first = a.first_row();
  const mpi::Sharded b(sin(arange(first, first + a.local().shape()[0])), MPI_COMM_WORLD);
  figures["product_norm"] = norm(matmul(a, b)).item<double>();
  const auto multiply = [&] { matmul(a, b); };
  const auto solve = [&] {
    figures["solution_norm"] =
        norm(solve_iterative(a, b, {Iteration::cg, Preconditioner::diagonal, 1e-8})).item<double>();
  };
  figures["product_bytes"] = bytes_sent_by(multiply);
  figures["solve_bytes"] = bytes_sent_by(solve);
  figures["peak_mib"] = peak_mebibytes();
  if (is_timed) {
    figures["product_ms"] = milliseconds(7, 10, multiply);
    figures["solve_ms"] = milliseconds(3, 1, solve);
    // What the machine allows: each rank multiplies its own diagonal block, and sends nothing.
    const SparseTensor block = slice(a.local(), 1, {first, first + a.local().shape()[0]});
    figures["block_ms"] = milliseconds(7, 10, [&] { matmul(block, b.local()); });
  }
  std::ostringstream out;
  for (const auto& [name, own] : figures) {
    const mpi::Sharded all(Tensor{own}, MPI_COMM_WORLD);
    out << (out.tellp() == 0 ? "{\"" : ", \"") << name << "\": " << std::setprecision(17)
        << max(all).item<double>();
  }
  if (own_rank == 0) std::cout << out.str() << "}\n";
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): it stands in for MPI's own, to count the bytes
int MPI_Isend(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm,
              MPI_Request* request) {
  if (dest != own_rank) bytes_sent += count;
  return PMPI_Isend(buf, count, datatype, dest, tag, comm, request);
}
// NOLINTEND(readability-identifier-naming)

int main(int argc, char** argv) try {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &own_rank);
  if (argc != 3) throw std::invalid_argument("usage: sharded_bench FILE timed|untimed");
  measure(argv[1], std::string_view(argv[2]) == "timed");
  return MPI_Finalize();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
