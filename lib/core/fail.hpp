// How errors are worded and thrown: "call: what is wrong".
#pragma once

#include <sstream>
#include <string>
#include <string_view>

#include <sparsor/errors.hpp>

namespace sparsor::detail {

/// The parts, each written as `<<` writes it, whatever the global locale.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class E, class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::string_view call, const Parts&... parts) {
  throw E(text(call, ": ", parts...));
}

}  // namespace sparsor::detail
