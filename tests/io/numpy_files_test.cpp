// Reading and writing .npy and .npz files.
#include <sys/resource.h>

#include <csignal>

#include "support/numpy_bytes.hpp"

#include "support/support.hpp"

namespace sparsor::test {
namespace {

using namespace std::string_literals;

Tensor dense(const std::string& content) { return load_dense(Scratch().write("a.bin", content)); }
SparseTensor sparse(const Members& members) {
  return load_sparse(Scratch().write("a.npz", npz(members)));
}

Check refuses(const std::string& content, std::initializer_list<std::string_view> phrases) {
  return throws<IoError>([&] { load(Scratch().write("a.npz", content)); }, phrases);
}

std::string integers(const std::vector<int>& values) {
  return npy("<i4", "(" + std::to_string(values.size()) + ",)", bytes_of(values));
}

Members scipy_members(const std::string& layout, const Members& indices) {
  Members members{{"format", npy("|S3", "()", layout)},
                  {"shape", integers({2, 3})},
                  {"data", integers({7, 8})}};
  members.insert(members.end(), indices.begin(), indices.end());
  return members;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(numpy_files_suite)

BOOST_AUTO_TEST_CASE(npy_orders_and_widths) {
  BOOST_TEST(same(dense(npy("<i4", "(2, 3)", bytes_of<int>({1, 4, 2, 5, 3, 6}), true)),
                  Tensor{{1, 2, 3}, {4, 5, 6}}));
  BOOST_TEST(
      same(dense(npy(">c8", "(1,)", "\x3f\x80\0\0\xc0\0\0\0"s)), {std::complex<float>(1, -2)}));
  BOOST_TEST(same(dense(npy("|u1", "(2L,)", "\xff\1")), {255, 1}));
  BOOST_TEST(same(dense(npy("|i1", "(1,)", "\xff")), {-1}));
  BOOST_TEST(same(dense(npy(">i2", "(1,)", "\xff\xfe")), {-2}));
  BOOST_TEST(same(dense(npy("<u4", "(1,)", "\xff\xff\xff\xff")), {Index{UINT32_MAX}}));
  BOOST_TEST(same(dense(npy("|b1", "(2,)", "\0\7"s)), {false, true}));
  for (const int version : {1, 2, 3}) {
    BOOST_TEST(same(dense(npy_with_header("{\"shape\":(),u'fortran_order':False,'descr':'<f8'}",
                                          bytes_of<double>({2}), version)),
                    full({}, 2)));
  }
}

BOOST_AUTO_TEST_CASE(a_bad_npy_is_refused_before_anything_large_is_allocated) {
  BOOST_TEST(refuses(npy("<f8", "(1000000000000000,)", "12345678"), {"a.npz", "cut short"}));
  BOOST_TEST(refuses(npy("<f8", "(2,)", "12345678"), {"cut short"}));
  BOOST_TEST(refuses(npy("|u1", "(1,)", "12"), {"more data"}));
  BOOST_TEST(refuses(npy("<u8", "()", std::string(8, '\xff')), {"int64"}));
  BOOST_TEST(refuses(npy("<U2", "()", "12345678"), {"'<U2'"}));
  BOOST_TEST(refuses(npy("<f8", "(-1,)", ""), {"-1"}));
  BOOST_TEST(refuses(npy_with_header("{'descr': [('a', '<f8')]}", ""), {"named fields"}));
  BOOST_TEST(refuses(npy_with_header("{'descr': '<f8'}", ""), {"lacks"}));
  BOOST_TEST(refuses(npy_with_header("{}", "", 4), {"version 4"}));
  BOOST_TEST(refuses("\x93NUMPY\2\0\xff\xff\xff\xff"s, {"1 MiB"}));
}

BOOST_AUTO_TEST_CASE(archives_with_zip64_fields_stored_or_deflated) {
  const Scratch files;
  for (const bool deflated : {false, true}) {
    std::string content = npz({{"a", integers({1, 2})}, {"b", integers({})}}, deflated);
    const auto arrays = load_arrays(files.write("a.npz", content));
    BOOST_TEST(arrays.size() == 2U);
    BOOST_TEST(same(arrays.at("a"), {1, 2}));
    BOOST_TEST(is_bundle(files.path("a.npz")));
    BOOST_TEST(refuses(content, {"2 arrays", "load_arrays"}));
    content = npz({{"a", integers({1, 2})}}, deflated);
    BOOST_TEST(same(dense(content), {1, 2}));
    BOOST_TEST(refuses(content.substr(0, content.size() - 30), {"archive"}));
    content[content.find("PK\1\2") - 3] ^= 1;
    BOOST_TEST(refuses(content, {"member 'a'"}));
  }
  const auto pickled =
      files.write("a.npz", npz({{"fine", integers({1})}, {"labels", npy("|O", "(1,)", "\x80\2")}}));
  BOOST_TEST(throws<IoError>([&] { load_arrays(pickled); }, {"'labels'", "pickled", "names"}));
  BOOST_TEST((array_names(pickled) == std::vector<std::string>{"fine", "labels"}));
  BOOST_TEST(same(load_arrays(pickled, {"fine"}).at("fine"), {1}));
  BOOST_TEST(throws<IoError>([&] { load_arrays(pickled, {"fine", "other"}); },
                             {"'other' is missing from 'fine, "}));
  const auto halved = files.write("half.npz", npz({{"a", std::string(200, 'x')}}).substr(0, 99));
  BOOST_TEST(throws<IoError>([&] { load_arrays(halved); }, {"cut short"}));
  for (const Members& others :
       {Members{{"a.csv", "1,2\n"}}, Members{{"w/data.pkl", ""}, {"w/0", ""}}}) {
    const auto zipped = files.write("other.zip", npz(others));
    BOOST_TEST(throws<IoError>([&] { load(zipped); }, {"no NumPy arrays", others[0].first}));
    BOOST_TEST(throws<IoError>([&] { load_arrays(zipped); }, {"no NumPy arrays"}));
  }
}

BOOST_AUTO_TEST_CASE(sparse_layouts_of_scipy_and_pydata) {
  const SparseTensor want = to_sparse(Tensor{{0, 0, 8}, {7, 0, 0}});
  BOOST_TEST(same_bits(
      sparse(scipy_members("coo", {{"row", integers({1, 0})}, {"col", integers({0, 2})}})), want));
  BOOST_TEST(same_bits(sparse(scipy_members("csc", {{"indptr", integers({0, 1, 1, 2})},
                                                    {"indices", integers({1, 0})}})),
                       want));
  BOOST_TEST(same_bits(sparse(scipy_members("csr", {{"indptr", integers({0, 0, 2})},
                                                    {"indices", integers({2, 0})}})),
                       to_sparse(Tensor{{0, 0, 0}, {8, 0, 7}})));
  const SparseTensor filled = sparse({{"shape", integers({3})},
                                      {"data", integers({7})},
                                      {"coords", npy("|u1", "(1, 1)", "\1")},
                                      {"fill_value", npy("<i4", "()", bytes_of<int>({5}))}});
  BOOST_TEST(same(to_dense(filled), {5, 7, 5}));
  BOOST_TEST(refuses(npz(scipy_members("lil", {})), {"'lil'", "COO"}));
  BOOST_TEST(refuses(npz(scipy_members("csr", {})), {"'indptr' is missing"}));
  BOOST_TEST(
      refuses(npz(scipy_members("coo", {{"row", integers({1, 2})}, {"col", integers({0, 2})}})),
              {"a.npz", "index 2"}));
  BOOST_TEST(refuses(npz(scipy_members("coo", {{"row", integers({1})}, {"col", integers({0})}})),
                     {"data"}));
}

BOOST_AUTO_TEST_CASE(layouts_by_blocks_diagonals_and_compressed_axes) {
  const auto shaped = [](const char* shape, const std::vector<int>& values) {
    return npy("<i4", shape, bytes_of(values));
  };
  Members blocks{{"format", npy("|S3", "()", "bsr")},
                 {"shape", integers({6, 2})},
                 {"data", shaped("(3, 2, 1)", {1, 2, 3, 4, 5, 6})},
                 {"indptr", integers({0, 2, 2, 3})},
                 {"indices", integers({1, 0, 1})}};
  BOOST_TEST(
      same_bits(sparse(blocks), to_sparse(Tensor{{3, 1}, {4, 2}, {0, 0}, {0, 0}, {0, 5}, {0, 6}})));
  blocks[1].second = integers({5, 2});
  BOOST_TEST(refuses(npz(blocks), {"tile"}));
  BOOST_TEST(same_bits(sparse({{"format", npy("|S3", "()", "dia")},
                               {"shape", integers({2, 3})},
                               {"data", shaped("(2, 4)", {1, 2, 0, 4, 5, 6, 7, 8})},
                               {"offsets", integers({1, -1})}}),
                       to_sparse(Tensor{{0, 2, 0}, {5, 0, 0}})));
  const SparseTensor cube = sparse({{"shape", integers({2, 2, 3})},
                                    {"data", integers({7, 8})},
                                    {"compressed_axes", integers({1})},
                                    {"indptr", integers({0, 1, 2})},
                                    {"indices", integers({5, 1})},
                                    {"fill_value", shaped("()", {9})}});
  BOOST_TEST(same_bits(cube, SparseTensor(Tensor{{1, 0, 2}, {0, 1, 1}}, {7, 8}, {2, 2, 3}, 9)));
}

BOOST_AUTO_TEST_CASE(a_round_trip_keeps_dtype_bits_and_fill) {
  const Scratch files;
  Rng rng(1);
  for (const DType dtype : kAllDTypes) {
    for (int rank = 0; rank < 4; ++rank) {
      const SparseTensor s = random_stored(rng, random_shape(rng, rank, rank), dtype, rank % 2);
      save(files.path("s.npz"), s);
      BOOST_TEST(same_bits(load_sparse(files.path("s.npz")), s));
      for (const char* name : {"d.npy", "d.npy.gz", "d.npz"}) {
        save(files.path(name), scrambled(rng, to_dense(s)));
        BOOST_TEST(same_bits(std::get<Tensor>(load(files.path(name))), to_dense(s)));
      }
    }
  }
  save(files.path("d.npy"), Tensor{7});
  BOOST_TEST(files.read("d.npy") ==
             npy_with_header(
                 "{'descr': '<i4', 'fortran_order': False, 'shape': (1, )}" + std::string(61, ' '),
                 bytes_of<int>({7})));
}

BOOST_AUTO_TEST_CASE(bundles_keep_any_name) {
  const Scratch files;
  for (const auto& arrays : std::vector<std::map<std::string, Tensor>>{
           {}, {{"a b/\xce\xbb'.npy", eye(2)}, {"", zeros({0})}}}) {
    save_arrays(files.path("a.npz"), arrays);
    const auto loaded = load_arrays(files.path("a.npz"));
    BOOST_TEST(loaded.size() == arrays.size());
    for (const auto& [name, x] : arrays) BOOST_TEST(same_bits(loaded.at(name), x));
  }
  BOOST_TEST(
      throws<IoError>([&] { save_arrays(files.path("a.npz"), {{"a\0b"s, eye(1)}}); }, {"NUL"}));
}

BOOST_AUTO_TEST_CASE(a_full_disk_leaves_the_old_file_whole) {
  const Scratch files;
  const Tensor large = random_uniform({300, 300}, 1);
  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{10000, usual.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  for (const char* name : {"a.mtx", "a.tns.gz", "a.npy", "a.npz"}) {
    const auto path = files.write(name, "old");
    setrlimit(RLIMIT_FSIZE, &small);
    const Check refused = throws<IoError>([&] { save(path, large); }, {name, "too large"});
    setrlimit(RLIMIT_FSIZE, &usual);
    BOOST_TEST(refused);
    BOOST_TEST(files.read(name) == "old");
  }
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(files.path("")), {}) == 4);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
