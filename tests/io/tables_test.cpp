// Tables as people save them: edge lists, and CSV with headings, quotes and other columns.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

SparseTensor read(const char* name, const std::string& content, const ReadOptions& options = {}) {
  return load_sparse(Scratch().write(name, content), options);
}

const ReadOptions kRatings{.index_columns = {0, 1}, .value_column = 2};
SparseTensor ratings() { return to_sparse(Tensor{{0.0, 0.0, 4.5}, {2.0, 0.0, 0.0}}); }

Check refuses(const std::string& content, const ReadOptions& options,
              std::initializer_list<std::string_view> phrases) {
  return throws<IoError>([&] { read("a.csv", content, options); }, phrases);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tables_suite)

BOOST_AUTO_TEST_CASE(two_columns_of_integers) {
  const std::string edges = "# from to\n0 3\n0 1\n2 1\n";
  const SparseTensor graph(Tensor{{0, 3}, {0, 1}, {2, 1}}, ones(3), {4, 4});
  BOOST_TEST(throws<IoError>([&] { read("graph.txt", edges); }, {"has_values", "value_column"}));
  BOOST_TEST(same_bits(read("graph.txt", edges, {.square = true}), graph));
  BOOST_TEST(read("graph.txt", edges, {.has_values = false}).shape() == Shape({3, 4}));
  BOOST_TEST(same_bits(read("graph.edges", edges), graph));
  BOOST_TEST(same_bits(read("graph.EL", "source,target,weight\n0,3,2\n0,1,2\n2,1,2\n"), 2 * graph));
  BOOST_TEST(same(to_dense(read("graph.txt", edges, {.value_column = 1})), {4.0, 0.0, 1.0}));
  BOOST_TEST(same(to_dense(read("vector.tns", edges)), {4.0, 0.0, 1.0}));
  BOOST_TEST(same(to_dense(read("vector.txt", "1 0.5\n1 2\n")), {2.5}));
  BOOST_TEST(same(to_dense(read("vector.txt", "1 5\n2 5\n")), {5.0, 5.0}));
}

BOOST_AUTO_TEST_CASE(named_columns_in_every_dialect) {
  const std::string plain = "user,item,rating,time\n1,3,4.5,964982703\n2,1,2.0,964981247\n";
  const std::string quoted = R"("user","item","rating","note"
"1","3","4.5","a, ""b""; c"
"2","1","2.0",""
)";
  BOOST_TEST(refuses(plain, {}, {"line 2", "'4.5'", "index_columns", "value_column"}));
  for (const std::string& content : std::vector<std::string>{
           plain, "Ratings of 2024\n\nExported on 5 May,,,\n" + plain, quoted,
           "user;item;rating;note\n1;3;4,5;good, 100%\n;;;\n2;1;2,0;C# 1.5\n",
           "1\t3\t4.5\tToy Story, The\n2\t1\t2\t\n", "1 3 4.5 # a\n2  1 2 later\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same_bits(read("ratings.csv", content, kRatings), ratings()));
    BOOST_TEST(same_bits(read("ratings.csv", content, {.value_column = 2}), ratings()));
  }
  const std::string titled = "title,rating,item,user\n\"Heat, 1995\",4.5,3,1\n,2,1,2\n";
  BOOST_TEST(
      same_bits(read("a.csv", titled, {.index_columns = {3, 2}, .value_column = 1}), ratings()));
  BOOST_TEST(same(read("a.csv", titled, {.has_values = false, .index_columns = {3, 2}}).values(),
                  ones(2)));
  BOOST_TEST(same_bits(read("a.csv", "3,1,4.5\n1,2,2\n", {.index_columns = {1, 0}}), ratings()));
  BOOST_TEST(refuses("101,1,3\n102,2,1\n", {.index_columns = {1, 2}}, {"an id", "has_values"}));
  BOOST_TEST(refuses("1,3,Heat\n", {.index_columns = {0, 1}}, {"'Heat'", "has_values"}));
}

BOOST_AUTO_TEST_CASE(headings_quotes_and_decimal_commas_need_no_option) {
  for (const char* content :
       {"i j value\n1 3 4.5\n2 1 2\n", "A 6\" pipe\ni;j;value\n1;3;4,5\n2;1;2 # at 1.5\n",
        "\"i\",\"j\",\"v\"\n1,3,\"4.5\"\n\"2\", \"1\" ,2\n", "Sizes\n2\n2 3\n1 3 4.5\n2 1 2\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same_bits(read("a.csv", content), ratings()));
  }
}

BOOST_AUTO_TEST_CASE(what_could_be_misread_is_refused) {
  BOOST_TEST(refuses("3\n4\n4\n1\n", {}, {"line 1", "loadtxt"}));
  std::string wide = "1";
  for (int column = 0; column < 40; ++column) wide += ",1";
  BOOST_TEST(refuses(wide, {}, {"rank 40", "loadtxt"}));
  BOOST_TEST(refuses("l 3 4.5\n2 1 2\n", {}, {"line 1", "'l'"}));
  BOOST_TEST(refuses("1 3 4.5\ni j value\n2 1 2\n", {}, {"line 2", "'i'"}));
  BOOST_TEST(refuses("user,item,rating\nann,3,4.5\n", kRatings, {"line 2", "'ann'"}));
  BOOST_TEST(refuses("1;3;1,234\n2;1;2.5\n", {}, {"line 1", "line 2", "thousands"}));
  BOOST_TEST(refuses("1,3,\"1,234\"\n", {}, {"line 1", "decimal comma"}));
  BOOST_TEST(refuses("1,3,\"1,234\"\n", kRatings, {"line 1", "decimal comma", "thousands"}));
  BOOST_TEST(refuses("1,3,4\n2,point,1\n", kRatings, {"line 2", "labels"}));
  BOOST_TEST(refuses("1,3,4\n2,1,NA\n", kRatings, {"line 2", "loadtxt"}));
  BOOST_TEST(throws<LimitError>(
      [] { load_dense(Scratch().write("flow.csv", "55000100809997,55000100809997,0.5\n")); },
      {"flow.csv", "loadtxt"}));
  BOOST_TEST(refuses("1,3,4.5,\"two\nlines\"\n", kRatings, {"line 1", "quote"}));
  BOOST_TEST(refuses("1\t3\t\t964982703\n2\t1\t2\t964981247\n", kRatings, {"line 1", "column 2"}));
  BOOST_TEST(refuses("1\t3\t1 234\n", kRatings, {"line 1", "'1 234'"}));
  BOOST_TEST(refuses("user,item,rating\nu1,i1,4.5\n2,1,2\n", kRatings, {"line 2", "'u1'"}));
  BOOST_TEST(refuses("\"\",\"\"\n", {}, {"line 1", "empty"}));
  BOOST_TEST(refuses("1,3,4.5\n2,1,\n", kRatings, {"line 2", "column 2"}));
  BOOST_TEST(refuses("Heat,1,3\nUp, 2,1,1\n", {.has_values = false, .index_columns = {1, 2}},
                     {"line 2", "quotes"}));
  BOOST_TEST(refuses("1,3,4.5,9\n", {.index_columns = {0, 1}}, {"value_column", "has_values"}));
  BOOST_TEST(refuses("2\n2 3\n1 1 1\n", {.square = true}, {"(2, 3)", "square"}));
  BOOST_TEST(
      refuses("%%MatrixMarket matrix array real general\n0 0\n", kRatings, {"index_columns"}));
  BOOST_TEST(throws<ValueError>(
      [] { read("a.csv", "1 1", {.index_columns = {0, 1}, .value_column = 1}); }, {"differ"}));
  BOOST_TEST(refuses("1,1,2.5\n#REF!,2,3.5\n", {}, {"line 2", "#REF!"}));
  BOOST_TEST(refuses("1 2 3 4.5\n2 35.5 0.2\n", {.index_columns = {0}, .value_column = 1},
                     {"has 3 fields"}));
}

BOOST_AUTO_TEST_CASE(a_pattern_with_values_names_the_banner) {
  BOOST_TEST(refuses("%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 1 5\n", {},
                     {"line 3", "integer or real"}));
}

BOOST_AUTO_TEST_CASE(fortran_drops_the_letter_of_a_long_exponent) {
  BOOST_TEST(same(read("a.tns", "1 0.1234567-100\n2 -.5+101\n3 1.0-999\n").values(),
                  {1.234567e-101, -5e100, 0.0}));
  BOOST_TEST(refuses("1 1 2024-100\n", {}, {"'2024-100'"}));
}

BOOST_AUTO_TEST_CASE(a_semicolon_may_end_each_row) {
  const auto grid = [](const std::string& content, std::vector<int> columns = {}) {
    return loadtxt(Scratch().write("case.txt", content), {.columns = std::move(columns)});
  };
  const Tensor want{{1.0, 3.0, 4.5}, {2.0, 1.0, 2.0}};
  for (const char* content : {"1 3 4.5;\n2 1 2;\n", "% i j v\n\t1\t3\t4.5;\t% first\n\t2\t1\t2\n",
                              "1\t3\t4.5;\n2\t1\t2;\n", "i,j,v\n1,3,4.5;\n2,1,2;\n",
                              "1, 3, 4.5 ;\r\n2, 1, 2;\r\n", "1;3;4,5;\n2;1;2;\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same(grid(content), want));
    BOOST_TEST(same_bits(read("a.csv", content), ratings()));
    BOOST_TEST(same(grid(content, {2}), slice(want, 1, {2})));
  }
  BOOST_TEST(throws<IoError>([&] { grid("1\t\t3\tlate;\n", {1}); }, {"empty"}));
  BOOST_TEST(same(grid("1,2;\n4,5;\n"), Tensor({1.2, 4.5}, {2, 1})));
  BOOST_TEST(same(grid("1,2;\n4,5;\n", {0}), Tensor({1.2, 4.5}, {2, 1})));
}

BOOST_AUTO_TEST_CASE(entries_by_name) {
  const ReadOptions named{.index_columns = {"user", "item"}, .value_column = "rating"};
  for (const char* content : {"note,rating,item,user\ngood,4.5,3,1\n,2,1,2\n",
                              "# Ratings\n# user\titem\trating\n1\t3\t4.5\n2\t1\t2\n"})
    BOOST_TEST(same_bits(read("ratings.csv", content, named), ratings()));
  const std::string plain = "user,item,rating\n1,3,4.5\n2,1,2\n";
  BOOST_TEST(same_bits(read("a.csv", plain, {.value_column = "rating"}), ratings()));
  BOOST_TEST(
      same_bits(read("a.csv", plain, {.index_columns = {"item", "user"}}), transpose(ratings())));
  for (const ReadOptions& options :
       {named, ReadOptions{.index_columns = {0, 2}, .value_column = 3}})
    BOOST_TEST(refuses("user,note,item,rating\n1,\"so\nso\",3,4.5\n2,,1,2\n", options,
                       {"line 2", "quote"}));
  BOOST_TEST(refuses(plain, {.value_column = "user"}, {"index_columns"}));
  BOOST_TEST(refuses("1,3,4.5\n", named, {"line 1", "no column is named 'user'"}));
  BOOST_TEST(
      refuses("%%MatrixMarket matrix coordinate real general\n1 1 0\n", named, {"plain tables"}));
  BOOST_TEST(throws<ValueError>(
      [&] { read("a.csv", plain, {.index_columns = {0, 1}, .value_column = "rating"}); },
      {"all names"}));
  BOOST_TEST(same_bits(
      read("a.csv", "user,item,rating,tags\n1,3,4.5,2;3\n2,1,2,1;2\n", {.value_column = "rating"}),
      ratings()));
}

BOOST_AUTO_TEST_CASE(entries_are_saved_as_rows) {
  const Scratch files;
  savetxt(files.path("a.csv"), ratings(), {"user", "item", "2020"});
  BOOST_TEST(files.read("a.csv") == "user,item,2020\n1,3,4.5\n2,1,2\n");
  BOOST_TEST(throws<IoError>([&] { load_sparse(files.path("a.csv")); }, {"by name"}));
  BOOST_TEST(throws<IoError>([&] { load_sparse(files.path("a.csv"), kRatings); }, {"by name"}));
  BOOST_TEST(same_bits(load_sparse(files.path("a.csv"), {.value_column = "2020"}), ratings()));
  BOOST_TEST(throws<ValueError>([&] { savetxt(files.path("a.csv"), sparse_eye(2) + 1); },
                                {"fill", "sparse_eye"}));
  BOOST_TEST(
      throws<ShapeError>([&] { savetxt(files.path("a.csv"), ratings(), {"a"}); }, {"3 columns"}));
}

BOOST_AUTO_TEST_CASE(names_with_no_rows_are_empty_only_if_they_are_asked_for) {
  const Scratch files;
  const auto path = files.path("a.csv");
  savetxt(path, sparse_zeros({5, 5}), {"i", "j", "x"});
  BOOST_TEST(throws<IoError>([&] { loadtxt(path); }, {"no rows below 'i,j,x'", "by name"}));
  BOOST_TEST(throws<IoError>([&] { loadtxt(path, {.columns = {0, 2}}); }, {"no rows"}));
  BOOST_TEST(throws<IoError>([&] { load_sparse(path, {.shape = Shape{5, 5}}); }, {"no rows"}));
  BOOST_TEST(same(loadtxt(path, {DType::int32, {"x", "i"}}), zeros({0, 2}, DType::int32)));
  BOOST_TEST(same_bits(load_sparse(path, {.shape = Shape{5, 5}, .value_column = "x"}),
                       sparse_zeros({5, 5})));
}

BOOST_AUTO_TEST_CASE(row_numbers_do_not_pass_for_an_axis) {
  const std::string numbered = ",user,item,rating\n0,1,3,4.5\n1,2,1,2\n";
  BOOST_TEST(refuses(numbered, {}, {"line 1", "no name", "index_columns"}));
  BOOST_TEST(
      same_bits(read("a.csv", numbered, {.index_columns = {1, 2}, .value_column = 3}), ratings()));
  BOOST_TEST(same_bits(read("a.csv", ",,rating\n1,3,4.5\n2,1,2\n"), ratings()));
  BOOST_TEST(same(to_dense(read("a.csv", ",rating\n0,4.5\n1,2\n")), {4.5, 2.0}));
  BOOST_TEST(refuses("0,1,3,4.5\n", {.shape = Shape{2, 3}}, {"4 fields", "index_columns"}));
}

BOOST_AUTO_TEST_CASE(a_binary_file_that_opens_with_text_is_called_binary) {
  std::string matlab = "MATLAB 5.0 MAT-file, Platform: GLNXA64";
  matlab.resize(124, ' ');
  matlab += std::string("\0\1IM\16\0\0\0", 8);
  BOOST_TEST(refuses(matlab, {}, {"neither text", "save_npz"}));
  BOOST_TEST(refuses(matlab, {.value_column = "x"}, {"neither text"}));
  BOOST_TEST(throws<IoError>([&] { loadtxt(Scratch().write("a.mat", matlab), {.skip_lines = 1}); },
                             {"neither text"}));
  BOOST_TEST(refuses(std::string(99, '\n') + "1,2,3\n" + std::string(9, '\0'), {}, {"line 101"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
