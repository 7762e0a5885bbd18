// Reading and writing .tns files.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

SparseTensor read(const std::string& content, const ReadOptions& options = {}) {
  return load_sparse(Scratch().write("a.tns", content), options);
}

Check refuses(const std::string& content, std::initializer_list<std::string_view> phrases) {
  return throws<IoError>([&] { read(content); }, phrases);
}

SparseTensor two_entries(const Shape& shape) {
  return SparseTensor::from_entries<double>({{{0, 1, 0}, 1.5}, {{1, 2, 3}, -2}}, shape);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tns_suite)

BOOST_AUTO_TEST_CASE(separators_comments_and_bases) {
  for (const char* content : {"1 2 1 1.5\n2 3 4 -2\n", "# note\n\n2\t3\t4\t-2\r\n1\t2\t1\t1.5",
                              "1,2,1,1.5,\n,,,\n2, 3, 4, -2\n", "1;2;1;1.5\n2;3;4;-2\n",
                              "0 1 0 1.5\n1 2 3 -2\n", "1.0e+00 2.0 1 1.5 # a, b\n2 3 4 -2\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same_bits(read(content), two_entries({2, 3, 4})));
  }
}

BOOST_AUTO_TEST_CASE(headers_give_the_shape) {
  for (const std::string header : {"3\n5 6 7\n", "3 2\n5 6 7\n", "sptensor\n3 \n5 6 7 \n2 \n",
                                   "3,,,\n5,6,7,\n", "# sparsor shape: 5 6 7\n"}) {
    BOOST_TEST_INFO_SCOPE(header);
    BOOST_TEST(same_bits(read(header + "1 2 1 1.5\n2 3 4 -2\n"), two_entries({5, 6, 7})));
    BOOST_TEST(same_bits(read(header + "0 1 0 1.5\n1 2 3 -2\n"), two_entries({5, 6, 7})));
  }
  BOOST_TEST(read("2 1\n3 4\n1 1 5\n").shape() == Shape({3, 4}));
  BOOST_TEST(same(to_dense(read("2 1\n3 4\n1 5\n")), {5.0, 1.0, 4.0}));
}

BOOST_AUTO_TEST_CASE(indices_of_every_length) {
  const std::string digits = "9081726354900812";
  for (std::size_t length = 1; length <= digits.size(); ++length) {
    const std::string index = digits.substr(0, length);
    BOOST_TEST(read(index + " 1 0.1234567\n").shape()[0] == std::stoll(index));
  }
  BOOST_TEST(refuses("12:4 1 0.1234567\n", {"'12:4'"}));
}

BOOST_AUTO_TEST_CASE(one_zero_makes_every_axis_zero_based) {
  BOOST_TEST(same(read("1 1 0 5\n2 2 2 6\n").indices(),
                  astype(Tensor{{1, 1, 0}, {2, 2, 2}}, DType::int64)));
}

BOOST_AUTO_TEST_CASE(options_settle_what_the_file_leaves_open) {
  BOOST_TEST(
      same_bits(read("1 2 1 1.5\n2 3 4 -2\n", {.shape = Shape{5, 6, 7}}), two_entries({5, 6, 7})));
  BOOST_TEST(read("1 1 5\n", {.index_base = 0}).shape() == Shape({2, 2}));
  BOOST_TEST(
      same(to_dense(read("1 2\n2 1\n", {.has_values = false})), Tensor{{0.0, 1.0}, {1.0, 0.0}}));
  BOOST_TEST(read("", {.shape = Shape{2, 2}}).nnz() == 0);
}

BOOST_AUTO_TEST_CASE(a_bad_file_names_its_line_and_cause) {
  BOOST_TEST(refuses("1 1 1\n\n# gap\n2 2\n", {"a.tns, line 4", "too few"}));
  BOOST_TEST(refuses("1 1 1,5\n", {"line 1", "decimal comma"}));
  BOOST_TEST(refuses("1,,1\n", {"line 1", "empty"}));
  BOOST_TEST(refuses("1 -1 1\n", {"line 1", "index -1"}));
  BOOST_TEST(refuses("2\n3 3\n0 0 1\n3 1 1\n",
                     {"line 4: index 3 on axis 0 is outside shape (3, 3)", "line 3", "0-based"}));
  BOOST_TEST(refuses("3\n3 3 3\n1 1 1\n", {"line 3", "has_values"}));
  BOOST_TEST(refuses("sptensor\n2\n3 3\n2\n1 1 1\n", {"1 of the 2"}));
  BOOST_TEST(refuses("sptensor\n2\n", {"inside its header"}));
  BOOST_TEST(refuses("# nothing\n", {"shape option"}));
  std::string wide;
  for (int column = 0; column < 34; ++column) wide += "1 ";
  BOOST_TEST(refuses(wide, {"rank 33"}));
}

BOOST_AUTO_TEST_CASE(a_round_trip_keeps_the_shape) {
  const Scratch files;
  for (const SparseTensor& x : {random_sparse({kHuge, 7, 9}, 5000, 1), random_sparse({9}, 2, 1),
                                random_sparse({}, 1, 1), sparse_zeros({2, 0}), sparse_zeros({})}) {
    for (const char* name : {"a.tns", "a.tns.gz"}) {
      save(files.path(name), x);
      BOOST_TEST(same_bits(load_sparse(files.path(name)), x));
    }
  }
  save(files.path("a.tns"), two_entries({5, 6, 7}));
  BOOST_TEST(files.read("a.tns") ==
             "# sparsor entries: 2\n# sparsor shape: 5 6 7\n# sparsor last value: -2\n1 2 1 1.5\n2 "
             "3 4 -2\n");
}

BOOST_AUTO_TEST_CASE(a_saved_file_that_is_cut_anywhere_is_refused) {
  const Scratch files;
  for (const SparseTensor& x : {two_entries({5, 6, 70}) / 3, sparse_zeros({20, 30})}) {
    save(files.path("a.tns"), x);
    const std::string whole = files.read("a.tns");
    for (std::size_t length = 0; length < whole.size() - 1; ++length) {
      BOOST_TEST(refuses(whole.substr(0, length), {}), whole.substr(0, length));
    }
  }
  const std::string start = "# sparsor entries: 2\n# sparsor shape: 5 6 7\n1 2 1 1.5\n";
  BOOST_TEST(refuses(start, {"line 3", "cut short", "1 of its 2"}));
  BOOST_TEST(refuses(start + "2 3 4 -2", {"line 4", "inside a line"}));
  BOOST_TEST(same_bits(read(start + "2 3 4 -1\n2 3 4 -1"), two_entries({5, 6, 7})));
}

BOOST_AUTO_TEST_CASE(a_saved_file_may_lose_its_last_line_end) {
  const Scratch files;
  for (const double last : {1.0 / 3, -5e-324, 1e22, kInf, kNan}) {
    const SparseTensor x = to_sparse(Tensor{1.0, last});
    save(files.path("a.tns"), x);
    const std::string whole = files.read("a.tns");
    BOOST_TEST(same_bits(read(whole.substr(0, whole.size() - 1)), x));
  }
}

BOOST_AUTO_TEST_CASE(a_refused_save_leaves_the_old_file_and_nothing_else) {
  const Scratch files;
  const auto path = files.write("a.tns", "old");
  BOOST_TEST(throws<ValueError>([&] { save(path, exp(sparse_eye(2))); }, {"fill"}));
  BOOST_TEST(throws<DTypeError>([&] { save(path, sparse_eye(2, DType::complex64)); }, {".mtx"}));
  BOOST_TEST(throws<IoError>([&] { save(files.path("a.csv"), sparse_eye(2)); }, {"extension"}));
  BOOST_TEST(
      throws<IoError>([&] { save(files.path("none/a.tns"), sparse_eye(2)); }, {"none/a.tns"}));
  BOOST_TEST(files.read("a.tns") == "old");
  BOOST_TEST(std::distance(std::filesystem::directory_iterator(files.path("")), {}) == 1);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
