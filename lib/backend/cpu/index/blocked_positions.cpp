#include "backend/cpu/index/blocked_positions.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/shapes.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kLeastBlock = Index{1} << 18;
constexpr Index kMostBlocks = 32;

/// True if, in some runs of positions, many are the only one in their part of the array.
bool is_scattered(const IndexArray& positions) {
  constexpr Index kRuns = 16;
  constexpr Index kRun = 1024;
  constexpr Index kItemsInPart = 512;
  if (positions.size() < kRuns * kRun) return false;
  Index parts = 0;
  std::array<Index, kRun> visited;
  for (Index run = 0; run < kRuns; ++run) {
    const Index first = positions.size() / kRuns * run;
    for (Index k = 0; k < kRun; ++k) visited[k] = positions[first + k] / kItemsInPart;
    std::ranges::sort(visited);
    parts += std::ranges::unique(visited).begin() - visited.begin();
  }
  return parts > kRuns * kRun / 3;
}

}  // namespace

// A stable counting sort of the positions by block.
std::optional<Route> plan_route(const IndexArray& positions, Index size) {
  const Index count = positions.size();
  if (count < size / 2 || std::max(count, size) > INT32_MAX || !is_scattered(positions)) {
    return std::nullopt;
  }
  const auto block =
      std::bit_ceil<std::uint32_t>(std::max(kLeastBlock, ceil_div(size, kMostBlocks)));
  const int shift = std::countr_zero(block);
  constexpr Index kChunk = 8 * kGrain;
  std::vector<std::array<std::int32_t, kMostBlocks>> slots(ceil_div(count, kChunk));
  const auto for_each_position = [&](const auto& visit) {
    parallel_for(count, kChunk, [&](Index begin, Index end) {
      auto own = slots[begin / kChunk];
      positions.visit([=, &own](const auto* at) {
        for (Index i = begin; i < end; ++i) visit(i, at[i], own[at[i] >> shift]++);
      });
      slots[begin / kChunk] = own;
    });
  };
  for_each_position([](Index, Index, Index) {});

  Route route{{count, size}, {count, count}, block, {0}};
  std::int32_t total = 0;
  for (Index b = 0; b < ceil_div(size, block); ++b) {
    for (auto& chunk : slots) total += std::exchange(chunk[b], total);
    route.starts.push_back(total);
  }
  for_each_position(
      [first = route.first.as<std::int32_t>(), second = route.second.as<std::int32_t>()](
          Index i, std::int32_t position, std::int32_t slot) {
        first[slot] = position;
        second[i] = slot;
      });
  return route;
}

}  // namespace sparsor::detail
