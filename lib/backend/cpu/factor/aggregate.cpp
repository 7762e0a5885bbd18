// Greedy aggregation. A node whose neighbours are all free becomes a root and takes them. Each node
// that is left then joins the neighbour to which it has the strongest link.
#include "backend/factor.hpp"

namespace sparsor::detail {

backend::Aggregates backend::aggregate(const CompressedRows& graph, const Strided& strengths) {
  const auto& [starts, columns] = graph;
  const Index nodes = run_count(starts);
  const auto none = [](Index) { return -1; };
  const IndexArray first_ids = tabulate(nodes, nodes, none);
  const IndexArray roots = tabulate(nodes, nodes, none);
  Index count = 0;
  for (Index node = 0; node < nodes; ++node) {
    const Interval links{starts[node], starts[node + 1]};
    bool is_free = first_ids[node] < 0 && links.begin < links.end;
    for (Index e = links.begin; is_free && e < links.end; ++e) is_free = first_ids[columns[e]] < 0;
    if (!is_free) continue;
    for (Index e = links.begin; e < links.end; ++e) first_ids.set(columns[e], count);
    first_ids.set(node, count);
    roots.set(count++, node);
  }
  Meter::add_steps(columns.size());
  const IndexArray links =
      tabulate(nodes, columns.size(), [&, strength = strengths.as<double>()](Index node) {
        const Index own = first_ids[node];
        Index best = -1;
        for (Index e = starts[node]; e < starts[node + 1]; ++e) {
          const bool leads_on = own < 0 ? first_ids[columns[e]] >= 0 : columns[e] == roots[own];
          if (leads_on && (best < 0 || strength[e] > strength[best])) best = e;
        }
        return best;
      });
  const IndexArray ids = tabulate(nodes, count, [&](Index node) {
    return first_ids[links[node] < 0 ? node : columns[links[node]]];
  });
  return {count, ids, links};
}

}  // namespace sparsor::detail
