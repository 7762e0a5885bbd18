#include <cmath>
#include <cstdlib>
#include <iostream>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "support.hpp"

namespace sparsor::test {
namespace {

template <class Agree>
Check compare(const Tensor& got, const Tensor& want, const Agree& agree) {
  if (got.dtype() != want.dtype() || got.shape() != want.shape()) {
    return failure("got ", got, "\nwanted ", want);
  }
  const std::vector<Exact> a = exact_values(got);
  const std::vector<Exact> b = exact_values(want);
  const auto parts_agree = [&](long double x, long double y) {
    return std::isnan(x) || std::isnan(y) ? std::isnan(x) && std::isnan(y) : agree(x, y);
  };
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (!parts_agree(a[i].real(), b[i].real()) || !parts_agree(a[i].imag(), b[i].imag())) {
      return failure("element ", i, " is ", a[i], ", not ", b[i], "\ngot ", got, "\nwanted ", want);
    }
  }
  return true;
}

}  // namespace

Check same_bits(const Tensor& got, const Tensor& want) {
  return compare(got, want, [](long double x, long double y) {
    return x == y && std::signbit(x) == std::signbit(y);
  });
}

Check same_bits(const SparseTensor& got, const SparseTensor& want) {
  if (got.shape() != want.shape() || !same_bits(got.indices(), want.indices()) ||
      !same_bits(full({}, got.fill(), got.dtype()), full({}, want.fill(), want.dtype()))) {
    return failure("got ", got, "\nwanted ", want);
  }
  return same_bits(got.values(), want.values());
}

Check near(const Tensor& got, const Tensor& want, double tolerance) {
  long double scale = 1;
  for (const Exact value : exact_values(want)) {
    for (const long double part : {value.real(), value.imag()}) {
      if (std::isfinite(part)) scale = std::max(scale, std::abs(part));
    }
  }
  return compare(got, want, [&](long double x, long double y) {
    return x == y || std::abs(x - y) <= tolerance * scale;
  });
}

template <class E>
Check throws(const std::function<void()>& f, std::initializer_list<std::string_view> phrases) {
  try {
    f();
  } catch (const E& error) {
    for (const std::string_view phrase : phrases) {
      if (std::string_view(error.what()).find(phrase) == std::string_view::npos) {
        return failure("'", error.what(), "' lacks '", phrase, "'");
      }
    }
    return true;
  } catch (const std::exception& error) {
    return failure("threw another type: ", error.what());
  }
  return failure("threw nothing");
}

using Phrases = std::initializer_list<std::string_view>;
template Check throws<ShapeError>(const std::function<void()>&, Phrases);
template Check throws<DTypeError>(const std::function<void()>&, Phrases);
template Check throws<IndexError>(const std::function<void()>&, Phrases);
template Check throws<ValueError>(const std::function<void()>&, Phrases);
template Check throws<LimitError>(const std::function<void()>&, Phrases);
template Check throws<IoError>(const std::function<void()>&, Phrases);
template Check throws<SingularError>(const std::function<void()>&, Phrases);
template Check throws<ConvergenceError>(const std::function<void()>&, Phrases);
template Check throws<std::domain_error>(const std::function<void()>&, Phrases);

void with_threads(int threads, const std::function<void()>& f) {
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  tbb::task_arena(threads).execute(f);
}

Check same_on_any_threads(const std::function<Tensor()>& f) {
  Tensor alone;
  with_threads(1, [&] { alone = f(); });
  for (const int threads : {2, 3, 8}) {
    Tensor result;
    with_threads(threads, [&] { result = f(); });
    if (Check check = same_bits(result, alone); !check) {
      return failure("on ", threads, " threads: ", check.message().str());
    }
  }
  return true;
}

void skip_suite(std::string_view reason) {
  constexpr int kSkipped = 77;
  std::cout << "skipped: " << reason << '\n' << std::flush;
  std::_Exit(kSkipped);
}

}  // namespace sparsor::test
