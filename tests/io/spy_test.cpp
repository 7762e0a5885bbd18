// Pictures of patterns.
#include "support/support.hpp"

namespace sparsor::test {
namespace {

bool has(const std::string& svg, std::string_view part) {
  return svg.find(part) != std::string::npos;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(spy_suite)

BOOST_AUTO_TEST_CASE(each_run_of_entries_is_drawn_where_it_is) {
  const std::string svg = spy(to_sparse(Tensor{{0, 1, 1}, {1, 0, 0}}));
  BOOST_TEST(has(svg, "viewBox='0 0 3 2'"));
  BOOST_TEST(has(svg, "d='M1 0h2v1h-2zM0 1h1v1h-1z'"));
  BOOST_TEST(has(spy(to_sparse(Tensor{0, 1})), "d='M1 0h1v1h-1z'"));
  BOOST_TEST(!has(spy(sparse_zeros({0, 0})), "<path"));
  BOOST_TEST(has(spy(to_sparse(ones({}))), "d='M0 0h1v1h-1z'"));
}

BOOST_AUTO_TEST_CASE(the_size_is_bounded) {
  BOOST_TEST(spy(random_sparse({kHuge, kHuge, 9}, 300000, 1), std::string(1 << 20, '<')).size() <
             700000U);
}

BOOST_AUTO_TEST_CASE(a_title_stays_text) {
  BOOST_TEST(has(spy(sparse_eye(1), "<a>&'\1\xff\xce\xbb"),
                 ">&#60;a&#62;&#38;&#39;&#65533;&#65533;&#955;</text>"));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
