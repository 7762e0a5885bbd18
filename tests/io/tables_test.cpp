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

BOOST_AUTO_TEST_CASE(grids_in_every_dialect) {
  const auto grid = [](const std::string& content, const GridOptions& options = {}) {
    return loadtxt(Scratch().write("points.csv", content), options);
  };
  const Tensor want{{1.0, 2.0, 2.5}, {3.0, -1.0, 0.0}};
  for (const char* content :
       {"1,2,2.5\n3,-1,0", "Survey\n\nx,y,z\r\n1,2,2.5\r\n\r\n3,-1,0\r\n",
        "# x y z\n 1  2 25e-1\n+3 -1 0 # end\n", "x;y;z\n1;2;2,5\n;;\n3;-1;0\n",
        "\"1\"\t\"2\"\t\"2.5\"\n3\t-1\t0\n"}) {
    BOOST_TEST(same_bits(grid(content), want), content);
  }
  const std::string named = "site,x,y\n\"Oslo, N\",1,9007199254740993\nRome,3,4\n";
  BOOST_TEST(same(grid(named, {DType::int64, {2, 1}}),
                  Tensor{{Index{9007199254740993}, Index{1}}, {Index{4}, Index{3}}}));
  BOOST_TEST(throws<IoError>([&] { grid(named); }, {"points.csv, line", "set columns"}));
  BOOST_TEST(same(grid("Points,2\nx,400\n1,2\n", {.skip_lines = 2}), Tensor({1.0, 2.0}, {1, 2})));
  BOOST_TEST(throws<IoError>([&] { grid("Exposure,20\nx,y,z\n1,2,3\n", {.columns = {1, 2}}); },
                             {"skip_lines"}));
  for (const char* gap : {"x\ty\tz\n1\t\t3\n5\t6\t\n", "x,y\n1,\n3,4\n", "x,y\n#N/A,2\n3,4\n",
                          "x,y\nNA,NA\n3,4\n", "1,2\n#DIV/0!,6\n", "x\ty\nabout 1\t2\n3\t4\n"}) {
    BOOST_TEST(throws<IoError>([&] { grid(gap); }, {"line 2"}), gap);
  }
  BOOST_TEST(throws<IoError>([&] { grid("1\t\t3\t4\n5\t6\t\t8\n", {.columns = {1}}); },
                             {"line 1", "empty"}));
  for (const char* gap : {"id,days\nP1,NA\nP2,5\n", "id,days\nP1,\nP2,\nP3,5\n"})
    BOOST_TEST(throws<IoError>([&] { grid(gap, {.columns = {1}}); }, {"line 2"}), gap);
  BOOST_TEST(same(grid("Trial,\nid,days\nP1,5\n", {.columns = {1}}), Tensor({5.0}, {1, 1})));
  BOOST_TEST(same(grid(",days\n7,5\n", {.columns = {0}}), Tensor({7.0}, {1, 1})));
  BOOST_TEST(refuses("1,1,2.5\n#REF!,2,3.5\n", {}, {"line 2", "#REF!"}));
  BOOST_TEST(throws<ValueError>([&] { grid(named, {.columns = {1, 1}}); }, {"must all differ"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3\n"); }, {"line 2"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3,4,5\n"); }, {"line 2", "as many as the first"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2,3\n4,,6\n"); }, {"line 2", "empty"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2.5\n", {DType::int32}); }, {"2.5"}));
  BOOST_TEST(throws<IoError>([&] { grid("\n# none\n"); }, {"no numbers"}));
  BOOST_TEST(throws<IoError>([&] { grid("%%MatrixMarket matrix array real general\n1 1\n2\n"); },
                             {"use load"}));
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

BOOST_AUTO_TEST_CASE(gaps_in_a_grid) {
  const auto grid = [](const std::string& content, std::vector<int> columns = {},
                       std::optional<double> missing = kNan) {
    return loadtxt(Scratch().write("visits.csv", content),
                   {.columns = std::move(columns), .missing = missing});
  };
  const Tensor want{{kNan, 2.5, kNan}, {kNan, kNan, kNan}, {3.0, kNan, 1.0}, {4.0, 5.0, kNan}};
  for (const char* content :
       {",2.5,\n,,\n3,,1\n4,5,", "Visits,,\n,,\nx,y,z\n,2.5,\n,,\n\n3,,1 # late\n4,5,\n",
        "x\ty\tz\r\n\t2.5\t\r\n\t\t\r\n3\t\t1\r\n4\t5\t\r\n", "x;y;z\n;2,5;\n;;\n3;#N/A;1\n4;5;\n",
        "x y z\nNA 2.5 NA\nNA null N/A\n3 nan 1\n4 5 #DIV/0!\n",
        "\"\",2.5,\"NA\"\n\"\",\"\",\"\"\n3,\"\",1\n4,5,NULL\n"}) {
    BOOST_TEST(same(grid(content), want), content);
    BOOST_TEST(throws<IoError>([&] { grid(content, {}, {}); }, {"set missing"}), content);
  }
  BOOST_TEST(same(grid("id,a,b\nP1,,NA\n,,\nP3,1,2\n", {2, 1}),
                  Tensor{{kNan, kNan}, {kNan, kNan}, {2.0, 1.0}}));
  BOOST_TEST(same(grid("n,city\n,Oslo\n7,Rome\n", {0}), Tensor({kNan, 7.0}, {2, 1})));
  BOOST_TEST(same(grid("a,b\n,\nNA,\n"), full({2, 2}, kNan)));
  std::string nothing = "1,2,3,4\n";
  for (int row = 0; row < 1000; ++row) nothing += ",,,\n";
  BOOST_TEST(sum(isnan(grid(nothing))).item<int>() == 4000);
  BOOST_TEST(throws<IoError>([&] { grid("1,2,3\n4,5\n"); }, {"line 2", "too few"}));
  BOOST_TEST(throws<IoError>([&] { grid("id,days,died\nP1,4,TRUE\n", {2}); }, {"line 2", "TRUE"}));
  BOOST_TEST(throws<DTypeError>([] { loadtxt("a.csv", {.dtype = DType::int64, .missing = kNan}); },
                                {"whole number"}));
  BOOST_TEST(same(grid("1,5;NA\n;2\n", {}, -0.1), Tensor{{1.5, -0.1}, {-0.1, 2.0}}));
  BOOST_TEST(throws<IoError>([&] { grid("1,0.5\n2,<0.01\n", {}); }, {"line 2", "N/A"}));
  const Index id = 27600091234567891;
  BOOST_TEST(same(loadtxt(Scratch().write("herd.csv", "animal,sire\n27600091234567891,NA\n"),
                          {.dtype = DType::int64, .missing = -1}),
                  Tensor({id, Index{-1}}, {1, 2})));
}

BOOST_AUTO_TEST_CASE(a_row_of_text_is_not_taken_for_a_second_heading) {
  const auto grid = [](const std::string& content, const GridOptions& options) {
    return loadtxt(Scratch().write("lab.csv", content), options);
  };
  for (const char* content : {"id,lead\nA,<0.5\nB,3\n", "id\tlead\nA\t<0.5\nB\t3\n",
                              "id,lead,note\nA,<0.5,\nB,3,late\n"}) {
    for (const std::optional<Index> skipped : {std::optional<Index>(), std::optional<Index>(1)}) {
      BOOST_TEST(throws<IoError>([&] { grid(content, {.columns = {1}, .skip_lines = skipped}); },
                                 {"line 2", "'<0.5'", "skip_lines"}),
                 content);
    }
    BOOST_TEST(same(grid(content, {.columns = {1}, .skip_lines = 2}), full({1, 1}, 3.0)));
  }
  BOOST_TEST(throws<IoError>([&] { grid("A,n.d.\nB,3\n", {.columns = {1}, .skip_lines = 0}); },
                             {"line 1"}));
  BOOST_TEST(throws<IoError>([&] { grid("id,y,z\nA,,about 3\nB,1,2\n", {.columns = {2, 1}}); },
                             {"line 2"}));
  BOOST_TEST(same(grid("Lead\t\nid\tlead\nB\t3\n", {.columns = {1}}), full({1, 1}, 3.0)));
  BOOST_TEST(throws<ValueError>([&] { grid("1\n", {.skip_lines = -1}); }, {"skip_lines"}));
}

BOOST_AUTO_TEST_CASE(columns_by_name) {
  const auto grid = [](const std::string& content, std::optional<Index> skip_lines = {}) {
    return loadtxt(Scratch().write("wells.csv", content),
                   {.columns = {"rate", "depth"}, .skip_lines = skip_lines});
  };
  const Tensor expected{{0.5, 10.0}, {1.5, 20.0}};
  for (const char* content :
       {"well,depth,rate\nA,10,0.5\nB,20,1.5\n", ",depth,rate,\n0,10,0.5\n1,20,1.5\n",
        "The rate by depth\n\n\"depth\";\"rate\";2020\n10;0,5;1\n20;1,5;2\n",
        "DEPTH,Rate,rate\n10,7,0.5\n20,7,1.5\n", "# made on 5 May\n# depth rate\n10,0.5\n20,1.5\n",
        "%rate depth\n0.5 10 # a\n1.5 20\n",
        "\357\273\277depth\twell name\trate\r\n10\tA 1\t0.5\r\n20\t\t1.5\r\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same(grid(content), expected));
  }
  const std::string with_units = "depth,rate\nm,l/s\n10,0.5\n20,1.5\n";
  BOOST_TEST(same(grid(with_units, 2), expected));
  BOOST_TEST(throws<IoError>([&] { grid(with_units); }, {"line 2", "skip_lines"}));
  BOOST_TEST(throws<IoError>([&] { grid(with_units, 0); }, {"no line of names", "skip_lines"}));
  BOOST_TEST(throws<IoError>([&] { grid("Wells\ndepth_m,rate\n1,2\n"); },
                             {"line 2", "no column is named 'depth'"}));
  BOOST_TEST(throws<IoError>([&] { grid("depth,rate,rate\n1,2,3\n"); }, {"several", "'rate'"}));
  // R leaves the column of row labels out of its heading.
  BOOST_TEST(throws<IoError>([&] { grid("depth rate\n1 10 0.5\n"); }, {"line 1", "2 names"}));
  BOOST_TEST(
      throws<IoError>([&] { grid("well,depth,rate\n\"A\n1\",1,2\n"); }, {"line 2", "quote"}));
  BOOST_TEST(grid("depth,rate\n").shape() == Shape({0, 2}));
  BOOST_TEST(throws<ValueError>([] { loadtxt("a.csv", {.columns = {"a", "a"}}); }, {"differ"}));
}

BOOST_AUTO_TEST_CASE(one_row_does_not_decide_the_separator) {
  const auto column = [](const std::string& content, const Columns& columns) {
    return reshape(loadtxt(Scratch().write("roads.csv", content), {.columns = columns}), {-1});
  };
  for (const Columns& columns : {Columns{"len"}, Columns{0}}) {
    for (const char* content :
         {"len,lanes\n120,2;3\n85,1\n", "len,lanes,id\n120,2;3,8\n85,1;2,7\n",
          "len,speed\n120,30 mph\n85,50 km/h\n", "len;note\n120;a,b\n85;c,d\n"})
      BOOST_TEST(same(column(content, columns), {120.0, 85.0}), content);
  }
  BOOST_TEST(same(column("120,2;3\n85,1\n", {0}), {120.0, 85.0}));
  BOOST_TEST(same(column("120,5;3\n85,5;1\n", {0}), {120.5, 85.5}));
  BOOST_TEST(same_bits(
      read("a.csv", "user,item,rating,tags\n1,3,4.5,2;3\n2,1,2,1;2\n", {.value_column = "rating"}),
      ratings()));
  BOOST_TEST(
      throws<IoError>([&] { column("id,speed\n1,30 mph\n2,30\n", {}); }, {"line 2", "'mph'"}));
  BOOST_TEST(throws<IoError>([&] { column("id,len\r\n1,2\r\n", {"length"}); }, {"'id,len'"}));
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
}

BOOST_AUTO_TEST_CASE(saved_names_stay_text) {
  const Scratch files;
  const Tensor x{{1e5, -0.0, 1e22, 0.25}};
  savetxt(files.path("a.csv"), x, {"id", "a,b", "#", "\"c\""});
  BOOST_TEST(files.read("a.csv") == "id,\"a,b\",\"#\",\"\"\"c\"\"\"\n100000,-0,1e+22,0.25\n");
  const std::vector<std::string> names{"# of wells", "a;b", "5% \"up\"", "2020"};
  for (const char* name : {"a.csv", "a.tsv", "a.txt"}) {
    savetxt(files.path(name), x, names);
    BOOST_TEST(same_bits(loadtxt(files.path(name), {.columns = names}), x));
  }
  BOOST_TEST(throws<IoError>([&] { savetxt(files.path("a.npy"), x); }, {"save"}));
  BOOST_TEST(throws<ShapeError>([&] { savetxt(files.path("a.csv"), x, {"a"}); }, {"(1, 4)"}));
  BOOST_TEST(throws<ValueError>([&] { savetxt(files.path("a.csv"), ones(2), {"a\n1"}); }));
  BOOST_TEST(same_bits(loadtxt(files.path("a.csv"), {.columns = names}), x));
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

BOOST_AUTO_TEST_CASE(a_short_line_is_quoted_whichever_columns_are_read) {
  const auto grid = [](const std::string& content, const GridOptions& options) {
    return loadtxt(Scratch().write("a.txt", content), options);
  };
  const std::string touching = "1 2 3 4.5\n2 35.5 0.2\n";
  BOOST_TEST(throws<IoError>([&] { grid(touching, {.columns = {0, 1}}); },
                             {"line 2: '2 35.5 0.2' has 3", "on line 1"}));
  BOOST_TEST(refuses(touching, {.index_columns = {0}, .value_column = 1}, {"has 3 fields"}));
  BOOST_TEST(throws<IoError>([&] { grid(touching, {}); }, {"too few fields: '2 35.5 0.2'"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3,\n", {}); }, {"set missing"}));
  BOOST_TEST(
      throws<IoError>([&] { grid("1 2 a\n3\n", {.columns = {0, 1}}); }, {"'3' has no column 1"}));
  BOOST_TEST(same(grid("1 2 3\n4 5 6 # checked\n", {.columns = {0, 1}}), {{1.0, 2.0}, {4.0, 5.0}}));
  BOOST_TEST(throws<IoError>([&] { grid("A 36.1-120.2 5\nB 36.3 -99.1 7\n", {.columns = {1, 2}}); },
                             {"line 1"}));
  BOOST_TEST(throws<IoError>([&] { grid("36.1-120.2 5\n36.3 -99.1 7\n", {}); }, {"line 1"}));
  std::string titled = "1 2\n";
  for (int k = 0; k < 21; ++k) titled.insert(0, "!ITEM\n");
  BOOST_TEST(throws<IoError>([&] { grid(titled, {}); }, {"limit of 20", "skip_lines"}));
  BOOST_TEST(grid(titled, {.skip_lines = 21}).size() == 2);
}

BOOST_AUTO_TEST_CASE(comment_marks_in_and_around_names) {
  const auto grid = [](const std::string& content, const GridOptions& options) {
    return loadtxt(Scratch().write("a.csv", content), options);
  };
  const std::string quoted = "\"Time\",\"Trace #1\"\n0,5 # a 2\" probe\n";
  BOOST_TEST(same(grid(quoted, {}), Tensor({0.0, 5.0}, {1, 2})));
  BOOST_TEST(throws<IoError>([&] { grid(quoted, {.skip_lines = 0}); }, {"line 1", "'Trace #1'"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n\"#3\",4\n", {}); }, {"line 2", "'#3'"}));
  BOOST_TEST(
      throws<IoError>([&] { grid("# A cell\n# id x parent\n1 0.5 -1\n", {.columns = {"up"}}); },
                      {"line 2", "'id x parent'"}));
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

BOOST_AUTO_TEST_CASE(grids_read_back_exactly) {
  const Scratch files;
  const Tensor x = transpose(exp(100 * random_normal({7, 30011}, 1)));
  for (const char* name : {"a.csv", "a.tsv", "a.txt.gz"}) {
    savetxt(files.path(name), x);
    BOOST_TEST(same_bits(loadtxt(files.path(name)), x));
  }
  savetxt(files.path("a.csv"), Tensor{{1.0, kNan}, {-kInf, 0.1}});
  BOOST_TEST(
      throws<ShapeError>([&] { savetxt(files.path("a.csv"), ones({1, 1, 1})); }, {"savetxt"}));
  BOOST_TEST(files.read("a.csv") == "1,nan\n-inf,0.1\n");
  savetxt(files.path("a.csv"), Tensor{3, 4});
  BOOST_TEST(same(loadtxt(files.path("a.csv"), {DType::int32}), Tensor({3, 4}, {2, 1})));
}

BOOST_AUTO_TEST_CASE(a_grids_rows_may_be_far_longer_than_an_entry) {
  const Scratch files;
  const Tensor x = random_normal({4, 130000}, 1);
  std::vector<std::string> names;
  names.reserve(x.shape()[1]);
  for (Index k = 0; k < x.shape()[1]; ++k) names.push_back("sample" + std::to_string(k));
  savetxt(files.path("a.csv"), x, names);
  BOOST_TEST(same_bits(loadtxt(files.path("a.csv")), x));
  BOOST_TEST(
      same_bits(loadtxt(files.path("a.csv"), {.columns = {"sample129999"}}), slice(x, 1, {-1})));
  savetxt(files.path("a.txt"), reshape(x, {1, -1}));
  BOOST_TEST(same_bits(loadtxt(files.path("a.txt")), reshape(x, {1, -1})));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
