#include "backend/cpu/index/blocked_positions.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/plan_cache.hpp"

namespace sparsor::detail {
namespace {

constexpr Index kLeastBlock = Index{1} << 18;
constexpr Index kMostBlocks = 32;
constexpr Index kItemsInPage = 512;

struct Blocks {
  std::shared_ptr<const BlockedPositions> plan;
  std::vector<IndexArray> arrays() const {
    return plan ? std::vector{plan->first, plan->second} : std::vector<IndexArray>();
  }
};

// A stable counting sort of the positions by block.
Blocks plan_blocks(const IndexArray& positions, Index size) {
  const Index count = positions.size();
  if (count < size / 2 || std::max(count, size) > INT32_MAX ||
      !is_scattered(positions, kItemsInPage)) {
    return {};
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

  BlockedPositions plan{{count, size}, {count, count}, block, {0}};
  std::int32_t total = 0;
  for (Index b = 0; b < ceil_div(size, block); ++b) {
    for (auto& chunk : slots) total += std::exchange(chunk[b], total);
    plan.starts.push_back(total);
  }
  for_each_position(
      [first = plan.first.as<std::int32_t>(), second = plan.second.as<std::int32_t>()](
          Index i, std::int32_t position, std::int32_t slot) {
        first[slot] = position;
        second[i] = slot;
      });
  return {std::make_shared<const BlockedPositions>(std::move(plan))};
}

}  // namespace

bool is_scattered(const IndexArray& positions, Index items_in_part, Index most_parts) {
  constexpr Index kRuns = 16;
  constexpr Index kRun = 1024;
  if (positions.size() < kRuns * kRun) return false;
  Index parts = 0;
  std::array<Index, kRun> visited;
  for (Index run = 0; run < kRuns; ++run) {
    const Index first = positions.size() / kRuns * run;
    for (Index k = 0; k < kRun; ++k) visited[k] = positions[first + k] / items_in_part;
    std::ranges::sort(visited);
    parts += std::ranges::unique(visited).begin() - visited.begin();
  }
  return parts / kRuns > std::min(kRun / 3, most_parts);
}

bool backend::gathers_in_one_pass(const IndexArray& positions, Index vector_bytes) {
  constexpr Index kLeastBytes = Index{12} << 20;  // measured where the TLB covers 8 MiB
  return positions.plans() == nullptr || vector_bytes < kLeastBytes;
}

std::shared_ptr<const BlockedPositions> blocked(const IndexArray& positions,
                                                const Strided& vector) {
  if (backend::gathers_in_one_pass(positions, vector.size * item_bytes(vector.dtype)))
    return nullptr;
  const auto build = [&] { return plan_blocks(positions, vector.size); };
  return positions.plans()->cached<Blocks>({}, build).plan;
}

FactorRows within_caches(FactorRows factor) {
  const Strided& x = factor.matrix;
  const auto plan = x.shape.empty() || x.size == x.shape[0] ? blocked(factor.rows, x) : nullptr;
  if (plan == nullptr) return factor;
  const Buffer room = Buffer::allocate(plan->first.size(), item_bytes(x.dtype));
  const Strided halfway{room.data(), x.dtype, plan->first.size()};
  backend::gather(x, plan->first, {}, halfway);
  return {halfway, plan->second, room};
}

}  // namespace sparsor::detail
