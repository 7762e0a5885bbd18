// Dense grids of numbers as people save them, through loadtxt and savetxt.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

Tensor grid(const std::string& content, const GridOptions& options = {}) {
  return loadtxt(Scratch().write("points.csv", content), options);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(grids_suite)

BOOST_AUTO_TEST_CASE(grids_in_every_dialect) {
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
  BOOST_TEST(throws<ValueError>([&] { grid(named, {.columns = {1, 1}}); }, {"must all differ"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3\n"); }, {"line 2"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3,4,5\n"); }, {"line 2", "as many as the first"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2,3\n4,,6\n"); }, {"line 2", "empty"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2.5\n", {DType::int32}); }, {"2.5"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,7359658171\n", {DType::int32}); }, {"as 7359658171;"}));
  BOOST_TEST(throws<IoError>([&] { grid("\n# none\n"); }, {"no numbers"}));
  BOOST_TEST(throws<IoError>([&] { grid("%%MatrixMarket matrix array real general\n1 1\n2\n"); },
                             {"use load"}));
}

BOOST_AUTO_TEST_CASE(gaps_in_a_grid) {
  const auto with_gaps = [](const std::string& content, std::vector<int> columns = {},
                            std::optional<double> missing = kNan) {
    return grid(content, {.columns = std::move(columns), .missing = missing});
  };
  const Tensor want{{kNan, 2.5, kNan}, {kNan, kNan, kNan}, {3.0, kNan, 1.0}, {4.0, 5.0, kNan}};
  for (const char* content :
       {",2.5,\n,,\n3,,1\n4,5,", "Visits,,\n,,\nx,y,z\n,2.5,\n,,\n\n3,,1 # late\n4,5,\n",
        "x\ty\tz\r\n\t2.5\t\r\n\t\t\r\n3\t\t1\r\n4\t5\t\r\n", "x;y;z\n;2,5;\n;;\n3;#N/A;1\n4;5;\n",
        "x y z\nNA 2.5 NA\nNA null N/A\n3 nan 1\n4 5 #DIV/0!\n",
        "\"\",2.5,\"NA\"\n\"\",\"\",\"\"\n3,\"\",1\n4,5,NULL\n"}) {
    BOOST_TEST(same(with_gaps(content), want), content);
    BOOST_TEST(throws<IoError>([&] { with_gaps(content, {}, {}); }, {"set missing"}), content);
  }
  BOOST_TEST(same(with_gaps("id,a,b\nP1,,NA\n,,\nP3,1,2\n", {2, 1}),
                  Tensor{{kNan, kNan}, {kNan, kNan}, {2.0, 1.0}}));
  BOOST_TEST(same(with_gaps("n,city\n,Oslo\n7,Rome\n", {0}), Tensor({kNan, 7.0}, {2, 1})));
  BOOST_TEST(same(with_gaps("a,b\n,\nNA,\n"), full({2, 2}, kNan)));
  std::string nothing = "1,2,3,4\n";
  for (int row = 0; row < 1000; ++row) nothing += ",,,\n";
  BOOST_TEST(sum(isnan(with_gaps(nothing))).item<int>() == 4000);
  BOOST_TEST(throws<IoError>([&] { with_gaps("1,2,3\n4,5\n"); }, {"line 2", "too few"}));
  BOOST_TEST(
      throws<IoError>([&] { with_gaps("id,days,died\nP1,4,TRUE\n", {2}); }, {"line 2", "TRUE"}));
  BOOST_TEST(throws<DTypeError>([] { loadtxt("a.csv", {.dtype = DType::int64, .missing = kNan}); },
                                {"whole number"}));
  BOOST_TEST(same(with_gaps("1,5;NA\n;2\n", {}, -0.1), Tensor{{1.5, -0.1}, {-0.1, 2.0}}));
  BOOST_TEST(throws<IoError>([&] { with_gaps("1,0.5\n2,<0.01\n", {}); }, {"line 2", "N/A"}));
  const Index id = 27600091234567891;
  BOOST_TEST(same(loadtxt(Scratch().write("herd.csv", "animal,sire\n27600091234567891,NA\n"),
                          {.dtype = DType::int64, .missing = -1}),
                  Tensor({id, Index{-1}}, {1, 2})));
}

BOOST_AUTO_TEST_CASE(a_row_of_text_is_not_taken_for_a_second_heading) {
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
  const auto wells = [](const std::string& content, std::optional<Index> skip_lines = {}) {
    return grid(content, {.columns = {"rate", "depth"}, .skip_lines = skip_lines});
  };
  const Tensor expected{{0.5, 10.0}, {1.5, 20.0}};
  for (const char* content :
       {"well,depth,rate\nA,10,0.5\nB,20,1.5\n", ",depth,rate,\n0,10,0.5\n1,20,1.5\n",
        "The rate by depth\n\n\"depth\";\"rate\";2020\n10;0,5;1\n20;1,5;2\n",
        "DEPTH,Rate,rate\n10,7,0.5\n20,7,1.5\n", "# made on 5 May\n# depth rate\n10,0.5\n20,1.5\n",
        "%rate depth\n0.5 10 # a\n1.5 20\n",
        "\357\273\277depth\twell name\trate\r\n10\tA 1\t0.5\r\n20\t\t1.5\r\n"}) {
    BOOST_TEST_INFO_SCOPE(content);
    BOOST_TEST(same(wells(content), expected));
  }
  const std::string with_units = "depth,rate\nm,l/s\n10,0.5\n20,1.5\n";
  BOOST_TEST(same(wells(with_units, 2), expected));
  BOOST_TEST(throws<IoError>([&] { wells(with_units); }, {"line 2", "skip_lines"}));
  BOOST_TEST(throws<IoError>([&] { wells(with_units, 0); }, {"no line of names", "skip_lines"}));
  BOOST_TEST(throws<IoError>([&] { wells("Wells\ndepth_m,rate\n1,2\n"); },
                             {"line 2", "no column is named 'depth'"}));
  BOOST_TEST(throws<IoError>([&] { wells("depth,rate,rate\n1,2,3\n"); }, {"several", "'rate'"}));
  // R leaves the column of row labels out of its heading.
  BOOST_TEST(throws<IoError>([&] { wells("depth rate\n1 10 0.5\n"); }, {"line 1", "2 names"}));
  BOOST_TEST(
      throws<IoError>([&] { wells("well,depth,rate\n\"A\n1\",1,2\n"); }, {"line 2", "quote"}));
  BOOST_TEST(wells("depth,rate\n").shape() == Shape({0, 2}));
  BOOST_TEST(throws<ValueError>([] { loadtxt("a.csv", {.columns = {"a", "a"}}); }, {"differ"}));
}

BOOST_AUTO_TEST_CASE(one_row_does_not_decide_the_separator) {
  const auto column = [](const std::string& content, const Columns& columns) {
    return reshape(grid(content, {.columns = columns}), {-1});
  };
  for (const Columns& columns : {Columns{"len"}, Columns{0}}) {
    for (const char* content :
         {"len,lanes\n120,2;3\n85,1\n", "len,lanes,id\n120,2;3,8\n85,1;2,7\n",
          "len,speed\n120,30 mph\n85,50 km/h\n", "len;note\n120;a,b\n85;c,d\n"})
      BOOST_TEST(same(column(content, columns), {120.0, 85.0}), content);
  }
  BOOST_TEST(same(column("120,2;3\n85,1\n", {0}), {120.0, 85.0}));
  BOOST_TEST(same(column("120,5;3\n85,5;1\n", {0}), {120.5, 85.5}));
  BOOST_TEST(
      throws<IoError>([&] { column("id,speed\n1,30 mph\n2,30\n", {}); }, {"line 2", "'mph'"}));
  BOOST_TEST(throws<IoError>([&] { column("id,len\r\n1,2\r\n", {"length"}); }, {"'id,len'"}));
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

BOOST_AUTO_TEST_CASE(a_short_line_is_quoted_whichever_columns_are_read) {
  const std::string touching = "1 2 3 4.5\n2 35.5 0.2\n";
  BOOST_TEST(throws<IoError>([&] { grid(touching, {.columns = {0, 1}}); },
                             {"line 2: '2 35.5 0.2' has 3", "on line 1"}));
  BOOST_TEST(throws<IoError>([&] { grid(touching); }, {"too few fields: '2 35.5 0.2'"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n3,\n"); }, {"set missing"}));
  BOOST_TEST(
      throws<IoError>([&] { grid("1 2 a\n3\n", {.columns = {0, 1}}); }, {"'3' has no column 1"}));
  BOOST_TEST(same(grid("1 2 3\n4 5 6 # checked\n", {.columns = {0, 1}}), {{1.0, 2.0}, {4.0, 5.0}}));
  BOOST_TEST(throws<IoError>([&] { grid("A 36.1-120.2 5\nB 36.3 -99.1 7\n", {.columns = {1, 2}}); },
                             {"line 1"}));
  BOOST_TEST(throws<IoError>([&] { grid("36.1-120.2 5\n36.3 -99.1 7\n"); }, {"line 1"}));
  std::string titled = "1 2\n";
  for (int k = 0; k < 21; ++k) titled.insert(0, "!ITEM\n");
  BOOST_TEST(throws<IoError>([&] { grid(titled); }, {"limit of 20", "skip_lines"}));
  BOOST_TEST(grid(titled, {.skip_lines = 21}).size() == 2);
}

BOOST_AUTO_TEST_CASE(comment_marks_in_and_around_names) {
  const std::string quoted = "\"Time\",\"Trace #1\"\n0,5 # a 2\" probe\n";
  BOOST_TEST(same(grid(quoted), Tensor({0.0, 5.0}, {1, 2})));
  BOOST_TEST(throws<IoError>([&] { grid(quoted, {.skip_lines = 0}); }, {"line 1", "'Trace #1'"}));
  BOOST_TEST(throws<IoError>([&] { grid("1,2\n\"#3\",4\n", {}); }, {"line 2", "'#3'"}));
  BOOST_TEST(
      throws<IoError>([&] { grid("# A cell\n# id x parent\n1 0.5 -1\n", {.columns = {"up"}}); },
                      {"line 2", "'id x parent'"}));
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
