// The main function of a C++ contestant. With no arguments it answers the requests that
// contestant.py describes. With Google Benchmark's flags it runs by itself, as under a profiler.
#include "harness.hpp"

#include <chrono>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <regex>
#include <utility>

#include <benchmark/benchmark.h>

namespace bench {
namespace {

constexpr double kSecondsInSample = 0.03;

/// Both are by "row/contestant".
std::map<std::string, std::function<Timed()>> preparations;
std::map<std::string, Timed> prepared;

/// A field of /proc/self/status.
double status_mib(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kib = 0;
  for (std::string word; status >> word && word != field;) continue;
  status >> kib;
  return kib / 1024;
}

/// Makes the first call, and returns its time and memory as JSON.
std::string prepare(const std::string& name) {
  const Timed& timed = prepared[name] = preparations.at(name)();
  std::ofstream("/proc/self/clear_refs") << 5;  // resets the peak
  const double resident = status_mib("VmRSS:");
  const auto start = std::chrono::steady_clock::now();
  timed.call();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  const double grown = status_mib("VmHWM:") - resident;
  if (timed.after_first) timed.after_first();
  std::string answer = R"({"ms": )" + std::to_string(time.count());
  if (timed.agrees) answer += timed.agrees() ? R"(, "agrees": true)" : R"(, "agrees": false)";
  return answer + R"(, "mib": )" + std::to_string(grown) + '}';
}

void empty_the_caches() {
  static std::vector<char> filler(std::size_t{256} << 20);
  for (char& byte : filler) ++byte;
  keep(filler.data());
}

class SampleReporter final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    std::cout << R"({"ms": )" << runs.at(0).GetAdjustedRealTime() << '}';
  }
};

void serve() {
  const char* opening = "[[";
  for (const auto& [name, preparation] : preparations) {
    const std::size_t slash = name.rfind('/');
    std::cout << std::exchange(opening, ", [") << std::quoted(name.substr(0, slash)) << ", "
              << std::quoted(name.substr(slash + 1)) << ']';
  }
  std::cout << "]\n";  // reading from std::cin flushes each answer
  for (std::string request; std::getline(std::cin, request); std::cout << '\n') {
    const std::string name = request.substr(request.find(' ') + 1);
    if (request.starts_with("prepare")) {
      std::cout << prepare(name);
    } else if (request.starts_with("sample")) {
      static const std::regex special(R"([\\^$.|?*+(){[])");
      SampleReporter reporter;
      benchmark::RunSpecifiedBenchmarks(&reporter,
                                        '^' + std::regex_replace(name, special, R"(\$&)") + '/');
    } else {
      prepared.clear();
      std::cout << "{}";
    }
  }
}

}  // namespace

std::filesystem::path data_path(const std::string& name) {
  const char* folder = std::getenv("SPARSOR_BENCH_DATA");
  return std::filesystem::path(folder != nullptr ? folder : ".") / name;
}

void keep(const void* result) { benchmark::DoNotOptimize(result); }

void add_row(const std::string& row, const std::string& contestant,
             std::function<Timed()> preparation) {
  const std::string name = row + '/' + contestant;
  preparations[name] = std::move(preparation);
  const bool is_cold = std::getenv("SPARSOR_BENCH_COLD") != nullptr;
  const auto measure = [name, is_cold](benchmark::State& state) {
    if (!prepared.contains(name)) {
      prepared.clear();
      prepare(name);
    }
    if (is_cold) empty_the_caches();
    const std::function<void()>& call = prepared[name].call;
    while (state.KeepRunning()) call();
  };
  auto* timing = benchmark::RegisterBenchmark(name.c_str(), measure);
  timing->Unit(benchmark::kMillisecond)->UseRealTime();
  if (is_cold) {
    timing->Iterations(1);
  } else {
    timing->MinTime(kSecondsInSample);
  }
}

}  // namespace bench

int main(int argc, char** argv) try {
  const bool has_flags = argc > 1;
  benchmark::Initialize(&argc, argv);
  bench::add_rows();
  if (has_flags) {
    benchmark::RunSpecifiedBenchmarks();
  } else {
    bench::serve();
  }
  bench::prepared.clear();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
