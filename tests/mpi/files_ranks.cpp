// Files that the ranks read and write between them, against the serial calls.
#include <fstream>

#include "ranks.hpp"

using namespace sparsor;
using namespace sparsor::test;

namespace {

/// The first rank's scratch folder.
class Folder {
 public:
  Folder() {
    std::string name = own_.path("").string();
    name.resize(4096);
    MPI_Bcast(name.data(), static_cast<int>(name.size()), MPI_CHAR, 0, MPI_COMM_WORLD);
    folder_ = name.substr(0, name.find('\0'));
  }
  static void teardown() { MPI_Barrier(MPI_COMM_WORLD); }

  std::filesystem::path path(std::string_view name) const { return folder_ / name; }
  std::filesystem::path write(std::string_view name, std::string_view content) const {
    MPI_Barrier(MPI_COMM_WORLD);
    if (own_rank() == 0) own_.write(name, content);
    MPI_Barrier(MPI_COMM_WORLD);
    return path(name);
  }
  std::string read(std::string_view name) const {
    std::ifstream in(path(name));
    return printed(in.rdbuf());
  }

 private:
  Scratch own_;
  std::filesystem::path folder_;
};

/// Enough for every rank to have some beyond what all read with the header.
constexpr int kLines = 9000;

/// Entries below the diagonal of a 300 x 300 matrix, in no order and with repeats.
std::string entry_lines(std::string_view end = "\n", std::string_view gap = " ") {
  Rng rng(1);
  std::ostringstream out;
  for (int line = 0; line < kLines; ++line) {
    const Index row = 2 + below(rng, 299);
    out << row << gap << 1 + below(rng, row - 1) << gap << below(rng, 99) << end;
  }
  return out.str();
}

std::string banner(std::string_view kind, int entries = kLines) {
  return "%%MatrixMarket matrix coordinate " + std::string(kind) + "\n300 300 " +
         std::to_string(entries) + "\n";
}

Check loads_as_serial(const std::filesystem::path& path, const ReadOptions& options = {}) {
  const auto split = mpi::load_sparse(path, MPI_COMM_WORLD, options);
  const SparseTensor whole = load_sparse(path, options);
  Check same_entries = same_bits(mpi::gather(split), whole);
  const Index fair = whole.nnz() / rank_count();
  if (split.local().nnz() > fair + (fair / 4) + 2)
    return failure(split.local().nnz(), " entries here");
  return same_entries;
}

Check refused(const std::filesystem::path& path, std::initializer_list<std::string_view> phrases) {
  return throws<IoError>([&] { mpi::load_sparse(path, MPI_COMM_WORLD); }, phrases);
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(files_suite, Folder)

BOOST_AUTO_TEST_CASE(any_text_gives_the_serial_result) {
  for (const std::string_view end : {"\n", "\r\n", "\r", " % note\n\n"}) {
    BOOST_TEST(loads_as_serial(write("a.mtx", banner("real general") + entry_lines(end))));
    BOOST_TEST(loads_as_serial(
        write("a.tns", "\xef\xbb\xbf# made by hand\n" + entry_lines(end) + "1 400 5")));
  }
  BOOST_TEST(loads_as_serial(write("b.mtx", banner("integer symmetric") + entry_lines())));
  BOOST_TEST(loads_as_serial(write("b.mtx", banner("real skew-symmetric") + entry_lines()),
                             {.dtype = DType::float32}));
  BOOST_TEST(loads_as_serial(write("b.mtx", banner("real general", 0))));
  BOOST_TEST(loads_as_serial(write("b.tns", entry_lines() + "0 0 1\n")));
  BOOST_TEST(loads_as_serial(write("b.tns", "1 1 1 2.5\n2 2 2 1\n")));
  BOOST_TEST(loads_as_serial(write("b.csv", "from,to,weight\n" + entry_lines("\n", ",")),
                             {.square = true}));
}

BOOST_AUTO_TEST_CASE(each_rank_reads_its_own_range) {
  const auto path = write("a.tns", entry_lines() + entry_lines() + entry_lines() + entry_lines());
  const auto bytes_read = [] {
    std::ifstream in("/proc/self/io");
    std::string name;
    double count = 0;
    in >> name >> count;
    return count;
  };
  const double before = bytes_read();
  mpi::load_sparse(path, MPI_COMM_WORLD);
  const auto size = static_cast<double>(std::filesystem::file_size(path));
  // A range is read twice, first to number its lines.
  BOOST_TEST(bytes_read() - before < (2 * size / rank_count()) + 65536);
}

BOOST_AUTO_TEST_CASE(a_bad_line_is_named_on_every_rank) {
  const std::string lines = entry_lines();
  BOOST_TEST(refused(write("a.tns", lines + "1 x 2\n" + lines + "y\n"), {"line 9001", "'x'"}));
  BOOST_TEST(
      refused(write("a.tns", entry_lines("\r\n") + "1 1 1 1\r\n"), {"line 9001", "too many"}));
  BOOST_TEST(refused(write("a.mtx", banner("real general", kLines + 1) + lines),
                     {"line 9002", "9000 of the 9001"}));
  BOOST_TEST(
      refused(write("a.mtx", banner("real general", kLines - 1) + lines), {"more than the 8999"}));
  BOOST_TEST(
      refused(write("a.mtx", banner("real symmetric", kLines + 2) + "1 9 1\n" + lines + "9 1 1\n"),
              {"mirror image"}));
  BOOST_TEST(refused(write("a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n"),
                     {"mpi::shard"}));
  BOOST_TEST(refused(write("a.tns", ""), {"no entries"}));
  BOOST_TEST(refused(path("absent.tns"), {"cannot open"}));
}

BOOST_AUTO_TEST_CASE(a_path_for_each_rank_is_refused, *several_ranks()) {
  const std::array paths{write("a.tns", entry_lines()), write("b.tns", entry_lines())};
  const std::filesystem::path& own = paths.at(own_rank() == 0 ? 0 : 1);
  BOOST_TEST(
      throws<ValueError>([&] { mpi::load_sparse(own, MPI_COMM_WORLD); }, {"a.tns", "b.tns"}));
  const auto x = mpi::shard(sparse_eye(8), MPI_COMM_WORLD);
  BOOST_TEST(throws<ValueError>([&] { mpi::save(own, x); }, {"a.tns", "b.tns"}));
  BOOST_TEST((read("a.tns") == entry_lines()));
}

BOOST_AUTO_TEST_CASE(save_writes_the_serial_file) {
  Rng rng(2);
  for (const SparseTensor& x : {random_sparse({1000, 999}, 300000, 1), random_sparse({50}, 9, 2),
                                sparse_zeros({3, 2, 2}, DType::int32)}) {
    for (const std::string name : {"a.mtx", "a.tns"}) {
      mpi::save(path(name), cut_at_random(rng, x));
      if (own_rank() == 0) {
        save(path("serial." + name), x);
        BOOST_TEST((read(name) == read("serial." + name)));
      }
      BOOST_TEST(same_bits(
          mpi::gather(mpi::load_sparse(path(name), MPI_COMM_WORLD, {.dtype = x.dtype()})), x));
    }
  }
  mpi::save(path("a.tns"), mpi::shard(random_sparse({300, 300}, kLines, 3), MPI_COMM_WORLD));
  const std::string saved = read("a.tns");
  BOOST_TEST(loads_as_serial(write("b.tns", saved.substr(0, saved.size() - 1))));
  BOOST_TEST(refused(write("b.tns", saved.substr(0, saved.size() - 4)), {"cut short"}));
  mpi::save(path("a.tns.gz"), mpi::shard(sparse_eye(5), MPI_COMM_WORLD));
  BOOST_TEST(same_bits(load_sparse(path("a.tns.gz")), sparse_eye(5)));
  BOOST_TEST(refused(path("a.tns.gz"), {"gunzip"}));
}

BOOST_AUTO_TEST_CASE(a_failed_save_leaves_the_old_file) {
  const auto old = write("a.tns", "1 1 1\n");
  const auto counts = mpi::shard(astype(sparse_eye(8), DType::int64), MPI_COMM_WORLD);
  const auto failing =
      floor_div(counts, mpi::shard(to_sparse(expand_dims(7 - arange(8), 1)), MPI_COMM_WORLD));
  BOOST_TEST(throws<ValueError>([&] { mpi::save(old, failing); }));
  BOOST_TEST(throws<DTypeError>([&] { mpi::save(old, counts * Complex(0, 1)); }));
  BOOST_TEST(throws<IoError>([&] { mpi::save(path("absent/a.tns"), counts); }, {"cannot write"}));
  BOOST_TEST(throws<IoError>([&] { mpi::save(path("a.npz"), counts); }, {"gather"}));
  BOOST_TEST(read("a.tns") == "1 1 1\n");
}

BOOST_AUTO_TEST_SUITE_END()
