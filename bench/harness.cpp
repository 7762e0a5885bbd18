#include "harness.hpp"

#include <chrono>
#include <cstdlib>
#include <memory>

#include <benchmark/benchmark.h>

namespace bench {
namespace {

constexpr int kSamples = 7;
constexpr double kSecondsInSample = 0.03;

/// The row being timed. Rows run one after another, so only one has its data in memory.
struct Current {
  std::string name;
  Timed timed;
  double first_ms = 0;
} current;

void finish_row() {
  if (current.timed.afterwards) current.timed.afterwards();
  current = {};
}

void start_row(const std::string& name, const std::function<Timed()>& prepare) {
  finish_row();
  current = {name, prepare()};
  const auto start = std::chrono::steady_clock::now();
  current.timed.call();
  const std::chrono::duration<double, std::milli> first = std::chrono::steady_clock::now() - start;
  current.first_ms = first.count();
}

}  // namespace

std::filesystem::path data_path(const std::string& name) {
  const char* folder = std::getenv("SPARSOR_BENCH_DATA");
  return std::filesystem::path(folder != nullptr ? folder : ".") / name;
}

void keep(const void* result) { benchmark::DoNotOptimize(result); }

void add_row(const std::string& row, const std::string& contestant,
             std::function<Timed()> prepare) {
  const std::string name = row + '/' + contestant;
  const auto measure = [name, prepare = std::move(prepare)](benchmark::State& state) {
    if (current.name != name) start_row(name, prepare);
    while (state.KeepRunning()) current.timed.call();
    state.counters["first_ms"] = current.first_ms;
  };
  benchmark::RegisterBenchmark(name.c_str(), measure)
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime()
      ->MinTime(kSecondsInSample)
      ->Repetitions(kSamples)
      ->ReportAggregatesOnly();
}

}  // namespace bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  bench::add_rows();
  benchmark::RunSpecifiedBenchmarks();
  bench::finish_row();
}
