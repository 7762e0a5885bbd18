#include "core/memory/limit.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <limits>

#include "core/fail.hpp"

namespace sparsor::detail {
namespace {

constexpr std::size_t kUnlimited = std::numeric_limits<std::size_t>::max();

/// The least limit set on a group or on any group above it.
std::size_t limit_along(const std::string& mount, std::string group, const std::string& file) {
  std::size_t least = kUnlimited;
  while (true) {
    std::size_t limit = 0;
    if (std::ifstream(text(mount, group, '/', file)) >> limit) least = std::min(least, limit);
    const std::size_t slash = group.rfind('/');
    if (slash == std::string::npos) return least;
    group.erase(slash);
  }
}

std::size_t cgroup_limit() {
  std::size_t least = kUnlimited;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const std::string group = line.substr(line.find(':', line.find(':') + 1) + 1);
    if (line.starts_with("0::")) {
      least = std::min(least, limit_along("/sys/fs/cgroup", group, "memory.max"));
    } else if (line.find(":memory:") != std::string::npos) {
      least = std::min(least, limit_along("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes"));
    }
  }
  return least;
}

std::size_t physical_memory() {
  const long pages = sysconf(_SC_PHYS_PAGES);
  return pages > 0 ? static_cast<std::size_t>(pages * sysconf(_SC_PAGESIZE)) : kUnlimited;
}

}  // namespace

std::size_t memory_limit() {
  static const std::size_t limit = std::min(physical_memory(), cgroup_limit());
  return limit;
}

void check_against_limit(std::string_view call, double bytes, const Shape* shape) {
  constexpr double kGiB = 1 << 30;
  const auto limit = static_cast<double>(memory_limit());
  if (bytes > limit) {
    fail<LimitError>(call, "the result", shape != nullptr ? text(" of shape ", *shape) : "",
                     " needs ", bytes / kGiB, " GiB, but memory is limited to ", limit / kGiB,
                     " GiB");
  }
}

}  // namespace sparsor::detail
