// A greedy colouring, which visits the runs in order.
#include <vector>

#include "backend/index.hpp"

namespace sparsor::detail {

IndexArray backend::colour_runs(const IndexArray& starts, const IndexArray& items,
                                const IndexArray& holder_starts, const IndexArray& holders) {
  const Index runs = run_count(starts);
  IndexArray colours(runs, runs);
  std::vector<Index> last_forbidden_to;  // by colour
  for (Index run = 0; run < runs; ++run) {
    for (Index e = starts[run]; e < starts[run + 1]; ++e) {
      for (Index h = holder_starts[items[e]]; holders[h] < run; ++h)
        last_forbidden_to[colours[holders[h]]] = run;
    }
    Index colour = 0;
    while (colour < std::ssize(last_forbidden_to) && last_forbidden_to[colour] == run) ++colour;
    if (colour == std::ssize(last_forbidden_to)) last_forbidden_to.push_back(run);
    colours.set(run, colour);
  }
  return colours;
}

}  // namespace sparsor::detail
