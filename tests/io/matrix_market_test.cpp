// Reading and writing Matrix Market files.
#include <cmath>

#include "core/parallel/parallel.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

struct Files : Scratch {
  Tensor dense(const std::string& content, const ReadOptions& options = {}) const {
    return load_dense(write("a.mtx", content), options);
  }
  Check refuses(const std::string& content, std::initializer_list<std::string_view> phrases) const {
    return throws<IoError>([&] { load_sparse(write("a.mtx", content)); }, phrases);
  }
};

std::string banner(const std::string& kind = "coordinate real general") {
  return "%%MatrixMarket matrix " + kind + "\n";
}

std::string replaced(std::string text, char old, const std::string& by) {
  for (std::size_t at = text.find(old); at != std::string::npos;
       at = text.find(old, at + by.size())) {
    text.replace(at, 1, by);
  }
  return text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(matrix_market_suite)

BOOST_AUTO_TEST_CASE(ordinary_variations_change_nothing) {
  const std::string clean = "%%MatrixMarket MATRIX Coordinate Real General\n\n2 2 1\n\n2 1 7.\n";
  for (const std::string& variant :
       {clean, replaced(clean, '\n', "\r\n"), replaced(clean, '\n', "\r"), "\xef\xbb\xbf" + clean,
        replaced(clean, '\n', " \n  "), replaced(clean, ' ', "\t "), "\n" + clean, clean.substr(1),
        replaced(clean, '\n', "\n% note\n"), clean.substr(0, clean.size() - 1)}) {
    BOOST_TEST_INFO_SCOPE(variant);
    BOOST_TEST(same(Files().dense(variant), Tensor{{0.0, 0.0}, {7.0, 0.0}}));
  }
}

BOOST_AUTO_TEST_CASE(numbers_in_any_spelling) {
  BOOST_TEST(same_bits(
      Files().dense(banner("array real general") +
                    "1 7\n+1.5D+02\n.45\n1e-400\n-1E-999999999999\n-Inf\nNaN\n5e-324 % tiny\n"),
      Tensor({150.0, 0.45, 0.0, -0.0, -kInf, kNan, 5e-324}, {1, 7})));
  BOOST_TEST(same(Files().dense(banner("coordinate integer general") +
                                "1 2 2\n+1 1.0 9007199254740993.00\n1 2e0 -3"),
                  Tensor({Index{9007199254740993}, Index{-3}}, {1, 2})));
}

BOOST_AUTO_TEST_CASE(every_field_and_symmetry) {
  const Files files;
  BOOST_TEST(same(files.dense(banner("coordinate pattern symmetric") + "2 2 2\n2 1\n1 1\n"),
                  Tensor{{1.0, 1.0}, {1.0, 0.0}}));
  BOOST_TEST(same(files.dense(banner("coordinate integer skew-symmetric") + "2 2 1\n2 1 3\n"),
                  astype(Tensor{{0, -3}, {3, 0}}, DType::int64)));
  const Tensor hermitian{{Complex(5), Complex(1, -2)}, {Complex(1, 2), Complex(0)}};
  BOOST_TEST(same(files.dense(banner("coordinate complex hermitian") + "2 2 2\n1 1 5 0\n2 1 1 2\n"),
                  hermitian));
  BOOST_TEST(
      same(files.dense(banner("coordinate complex hermitian") + "2 2 2\n1 1 5 0\n1 2 1 -2\n"),
           hermitian));
  BOOST_TEST(
      same(files.dense(banner("array complex hermitian") + "2 2\n5 0\n1 2\n0 0\n"), hermitian));
  BOOST_TEST(same(files.dense(banner("array real skew-symmetric") + "2 2\n3\n"),
                  Tensor{{0.0, -3.0}, {3.0, 0.0}}));
  BOOST_TEST(same(files.dense(banner("array real general") + "2 2\n1\n2\n3\n4\n"),
                  Tensor{{1.0, 3.0}, {2.0, 4.0}}));
  BOOST_TEST(
      same(files.dense("%%MatrixMarket vector coordinate real general\n2 1\n2 4\n"), {0.0, 4.0}));
  BOOST_TEST(files.dense(banner() + "0 3 0\n").shape() == Shape({0, 3}));
}

BOOST_AUTO_TEST_CASE(a_bad_file_names_its_line_and_cause) {
  const Files files;
  const std::string head = banner() + "2 2 2\n1 1 1\n";
  BOOST_TEST(files.refuses(head, {"a.mtx, line 3", "1 of the 2"}));
  BOOST_TEST(files.refuses(head + "1 2 1\n\n2 2 1\n", {"line 6", "more entries"}));
  BOOST_TEST(files.refuses(head + "3 1 1\n", {"line 4", "index 3", "(2, 2)"}));
  BOOST_TEST(files.refuses(head + "0 1 1\n", {"line 4", "index_base"}));
  BOOST_TEST(files.refuses(head + "1.5 1 1\n", {"line 4", "'1.5'"}));
  BOOST_TEST(files.refuses(head + "2 1 1,5\n", {"line 4", "decimal comma"}));
  BOOST_TEST(files.refuses(head + "2 1 12%\n", {"line 4", "'12%'"}));
  BOOST_TEST(files.refuses(head + "2 1 1e999\n", {"line 4", "too large"}));
  BOOST_TEST(files.refuses(head + "2 1\n", {"line 4", "too few"}));
  BOOST_TEST(files.refuses(head + "2 1 1 1\n", {"line 4", "too many"}));
  BOOST_TEST(
      files.refuses(banner("coordinate integer general") + "1 1 1\n1 1 9223372036854775808\n",
                    {"line 3", "int64", "dtype"}));
  BOOST_TEST(files.refuses(banner("coordinate real diagonal"), {"line 1", "'diagonal'"}));
  BOOST_TEST(files.refuses(banner("coordinate real symmetric") + "2 3 0\n", {"line 2", "square"}));
  BOOST_TEST(
      files.refuses(banner("coordinate real symmetric") + "2 2 2\n1 2 1\n2 1 1\n", {"twice"}));
  BOOST_TEST(files.refuses(banner("coordinate real skew-symmetric") + "2 2 1\n1 1 1\n",
                           {"line 3", "diagonal"}));
  BOOST_TEST(files.refuses(banner() + "2 2\n", {"line 2", "size line"}));
  BOOST_TEST(files.refuses("2 2 1\n1 1 1\n", {"line 1", "banner"}));
  BOOST_TEST(files.refuses(std::string("\xff\xfe%\0", 4), {"UTF-16"}));
  BOOST_TEST(
      throws<IoError>([&] { load_sparse(files.path("none.mtx")); }, {"none.mtx", "No such file"}));
  BOOST_TEST(throws<IoError>([&] { load_sparse(files.path("")); }, {"directory"}));
}

BOOST_AUTO_TEST_CASE(a_header_is_not_trusted_and_limits_hold) {
  const Files files;
  BOOST_TEST(files.refuses(banner() + "9 9 1000000000000000\n1 1 1\n2 2 1\n3 3 1\n",
                           {"line 5", "3 of the"}));
  BOOST_TEST(
      files.refuses(banner("array real general") + "1000000000 1000000000\n1\n", {"1 of the"}));
  BOOST_TEST(files.refuses(banner() + "9 99999999999999999999 0\n", {"line 2"}));
  BOOST_TEST(files.refuses(banner() + std::string(3 << 20, '%'), {"line 2", "1 MiB"}));
  BOOST_TEST(files.refuses(banner() + "1 1 1\n" + std::string(1500000, ' ') + "1 1 1\n",
                           {"line 3", "1 MiB"}));
}

BOOST_AUTO_TEST_CASE(the_first_bad_line_is_named_however_far_in) {
  std::string content = banner() + "9 9 900000\n";
  for (int line = 3; line < 900003; ++line) {
    content += line % 400001 == 0 ? "1 1 x\r\n" : "1 1 1\r\n";
  }
  BOOST_TEST(
      splits_between_threads(3, [&] { BOOST_TEST(Files().refuses(content, {"line 400001:"})); }));
}

BOOST_AUTO_TEST_CASE(a_large_triangle_is_mirrored) {
  const Files files;
  const SparseTensor noise = random_sparse({900, 900}, 100000, 1);
  const SparseTensor a = prune(noise * (expand_dims(arange(900), 1) > arange(900)));
  BOOST_TEST_REQUIRE(a.nnz() > detail::kGrain);
  save(files.path("a.mtx"), a);
  const std::string body = files.read("a.mtx").substr(banner().size());
  const auto path = files.write("a.mtx", banner("coordinate real skew-symmetric") + body);
  BOOST_TEST(same_bits(load_sparse(path), a - transpose(a)));
}

BOOST_AUTO_TEST_CASE(options_settle_dtype_and_base) {
  const Files files;
  const std::string infinite = banner("coordinate integer general") + "1 1 1\n0 0 inf\n";
  BOOST_TEST(same(files.dense(infinite, {.dtype = DType::float64, .index_base = 0}),
                  Tensor({kInf}, {1, 1})));
  BOOST_TEST(
      throws<IoError>([&] { files.dense(banner() + "1 1 1\n1 1 3e9\n", {.dtype = DType::int32}); },
                      {"int32 cannot hold, such as 3000000000"}));
  BOOST_TEST(throws<IoError>([&] { files.dense(banner() + "1 1 0\n", {.shape = Shape{2, 2}}); },
                             {"(2, 2)"}));
  BOOST_TEST(throws<ValueError>([&] { files.dense(infinite, {.index_base = 2}); }));
}

BOOST_AUTO_TEST_CASE(a_round_trip_is_exact) {
  const Files files;
  Rng rng(1);
  for (const DType dtype : kAllDTypes) {
    for (const std::string name : {"a.mtx", "a.MTX.gz"}) {
      const Tensor dense = random_values(rng, random_shape(rng, 1, 4), dtype);
      save(files.path(name), scrambled(rng, dense));
      BOOST_TEST(same_bits(load_dense(files.path(name), {.dtype = dtype}), dense));
      const SparseTensor sparse =
          random_sparse({kHuge, 90}, 9000, 1).with_values(random_values(rng, {9000}, dtype));
      save(files.path(name), sparse);
      BOOST_TEST(same_bits(load_sparse(files.path(name), {.dtype = dtype}), sparse));
    }
  }
  const std::string packed = files.read("a.MTX.gz");
  BOOST_TEST(packed.starts_with("\x1f\x8b"));
  BOOST_TEST(files.refuses(packed.substr(0, packed.size() - 4), {"cut short"}));
}

BOOST_AUTO_TEST_CASE(a_vector_is_saved_as_a_column_that_loads_as_a_vector) {
  const Files files;
  const Tensor x{0.0, 2.5, 0.0};
  save(files.path("s.mtx"), to_sparse(x));
  save(files.path("d.mtx"), x);
  BOOST_TEST(files.read("s.mtx") == banner() + "% sparsor rank: 1\n3 1 1\n2 1 2.5\n");
  BOOST_TEST(files.read("d.mtx") ==
             banner("array real general") + "% sparsor rank: 1\n3 1\n0\n2.5\n0\n");
  for (const char* name : {"s.mtx", "d.mtx"}) {
    BOOST_TEST(same(load_dense(files.path(name), {.shape = Shape{3}}), x));
    BOOST_TEST(
        throws<IoError>([&] { load(files.path(name), {.shape = Shape{4}}); }, {"(3)", "(4)"}));
    for (const Tensor& other : {expand_dims(x, 1), zeros({0}), ones({1})}) {
      save(files.path("other.mtx"), other);
      BOOST_TEST(same(load_dense(files.path("other.mtx")), other));
    }
  }
  BOOST_TEST(files.dense(banner() + "% sparsor rank: 1\n3 2 0\n").shape() == Shape({3, 2}));
}

BOOST_AUTO_TEST_CASE(progress_rises_to_one) {
  const Files files;
  save(files.path("a.mtx"), random_sparse({999, 999}, 50000, 1));
  std::vector<double> shares;
  load_sparse(files.path("a.mtx"), {.progress = [&](double share) { shares.push_back(share); }});
  BOOST_TEST(shares.size() > 3U);
  BOOST_TEST(std::ranges::is_sorted(shares));
  BOOST_TEST(shares.back() == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
