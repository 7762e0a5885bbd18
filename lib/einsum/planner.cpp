// For each subset of the operands, the search finds the cheapest way to their
// product as a dense term and as a sparse one, over all the ways to split the subset for a last
// step. Operands past what that can afford are first multiplied in pairs, greedily.
#include "einsum/planner.hpp"

#include <algorithm>
#include <bit>

#include "einsum/costs.hpp"

namespace sparsor::detail {
namespace {

/// A search of so many terms takes up to a millisecond, and up to twenty.
constexpr std::size_t kQuicklySearched = 6, kMostSearched = 8;
constexpr double kCostOfLongSearch = 2e7;
constexpr double kPricedOut = 1e200;

/// An operand, or a step and all that leads to it.
struct Node {
  Estimate result;
  double cost = 0;
  SmallVector<int> inputs{};
  LabelSet needed{};
  bool has_sparse_operand = false;
};

class Planner {
 public:
  Planner(std::vector<Estimate> operands, PlanGoal goal, const Subscripts& subscripts)
      : subscripts_(subscripts), goal_(goal), operand_count_(static_cast<int>(operands.size())) {
    for (Estimate& operand : operands) {
      const bool is_sparse = operand.is_sparse;
      open_.push_back(add({.result = std::move(operand), .has_sparse_operand = is_sparse}));
    }
  }

  Plan plan(std::size_t most_searched) {
    while (open_.size() > most_searched) multiply_best_pair();
    const int root = search();
    Plan plan{.cost = nodes_[root].cost,
              .needs_host = goal_.is_on_device && nodes_[root].cost >= kPricedOut};
    emit(root, root, plan);
    return plan;
  }

 private:
  using Subset = unsigned;
  /// The nodes that stand for a subset's product: as an operand is, and the best of each kind.
  struct Ways {
    int as_given = -1, dense = -1, sparse = -1;
  };

  int add(Node node) {
    nodes_.push_back(std::move(node));
    return static_cast<int>(nodes_.size()) - 1;
  }
  bool is_sparse(int node) const { return nodes_[node].result.is_sparse; }

  /// The output's labels, and those of the open terms at the positions that are not `taken`.
  template <class Taken>
  LabelSet needed_besides(const Taken& taken) const {
    LabelSet needed = set_of(subscripts_.output);
    for (std::size_t k = 0; k < open_.size(); ++k) {
      if (!taken(k)) needed |= nodes_[open_[k]].result.labels;
    }
    return needed;
  }

  bool is_for_host(const std::vector<const Estimate*>& terms, const LabelSet& needed,
                   bool gives_sparse) const {
    const LabelSet& a = terms[0]->labels;
    if (terms.size() == 1)
      return terms[0]->is_sparse && !gives_sparse && a == (a & needed) &&
             needed != set_of(subscripts_.output);
    if (!terms[1]->is_sparse) return false;
    const LabelSet& b = terms[1]->labels;
    return terms.size() > 2 || ((a & b & ~needed).any() && (a & ~b).any() && (b & ~a).any());
  }

  void put_sparse_first(SmallVector<int>& inputs) const {
    for (int *next = inputs.begin(), *at = next; at != inputs.end(); ++at) {
      if (is_sparse(*at)) std::rotate(next++, at, at + 1);
    }
  }

  std::optional<Node> step(SmallVector<int> inputs, const LabelSet& needed,
                           bool gives_sparse) const {
    put_sparse_first(inputs);
    double cost = 0;
    bool has_sparse = false;
    std::vector<const Estimate*> terms;
    terms.reserve(inputs.size());
    for (const int input : inputs) {
      terms.push_back(&nodes_[input].result);
      cost += nodes_[input].cost;
      has_sparse = has_sparse || nodes_[input].has_sparse_operand;
    }
    std::optional<PricedStep> priced = price_step(terms, needed, gives_sparse, subscripts_);
    if (!priced) return std::nullopt;
    if (goal_.is_on_device && is_for_host(terms, needed, gives_sparse)) cost += kPricedOut;
    return Node{std::move(priced->result), cost + priced->cost, inputs, needed, has_sparse};
  }

  /// Outer products wait, and then the pair that leaves the least data wins, and then the cheapest.
  void multiply_best_pair() {
    std::optional<std::tuple<bool, double, double>> least;
    Node best;
    std::pair<std::size_t, std::size_t> places;
    for (std::size_t j = 1; j < open_.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        const Estimate& a = nodes_[open_[i]].result;
        const Estimate& b = nodes_[open_[j]].result;
        const bool is_outer = (a.labels & b.labels).none();
        if (is_outer && least) continue;
        Node node = *step({open_[i], open_[j]},
                          needed_besides([=](std::size_t k) { return k == i || k == j; }),
                          a.is_sparse || b.is_sparse);
        const std::tuple rank(is_outer, node.result.entries - a.entries - b.entries, node.cost);
        if (least && *least <= rank) continue;
        least = rank;
        best = std::move(node);
        places = {i, j};
      }
    }
    open_[places.first] = add(std::move(best));
    open_.erase(open_.begin() + static_cast<std::ptrdiff_t>(places.second));
  }

  int search() {
    const Subset all = (Subset{1} << open_.size()) - 1;
    ways_.resize(all + 1);
    for (Subset subset = 1; subset <= all; ++subset) {
      subset_ = subset;
      needed_ = needed_besides([=](std::size_t k) { return ((subset >> k) & 1) != 0; });
      may_densify_ = subset == all ? !goal_.is_sparse : goal_.may_spell_out_zeros;
      Ways& ways = ways_[subset];
      if (std::has_single_bit(subset)) {
        const int term = open_[std::countr_zero(subset)];
        const bool is_summed = (nodes_[term].result.labels & ~needed_).none();
        (!is_summed ? ways.as_given : is_sparse(term) ? ways.sparse : ways.dense) = term;
        if (!is_summed) offer({term});
      } else {
        split(subset, {}, 0);
      }
      if (ways.sparse >= 0 && may_densify_) offer({ways.sparse}, false);
    }
    return goal_.is_sparse && ways_[all].sparse >= 0 ? ways_[all].sparse : ways_[all].dense;
  }

  /// Offers each step that has these inputs, and others for the parts of `rest`.
  void split(Subset rest, const SmallVector<int>& inputs, double cost) {
    if (rest == 0) return offer(inputs);
    const Subset first = rest & -rest;
    for (Subset others = rest ^ first;; others = (others - 1) & (rest ^ first)) {
      const Subset part = first | others;
      const Ways ways = part != subset_ ? ways_[part] : Ways();
      for (const int node : {ways.as_given, ways.dense, ways.sparse}) {
        if (node < 0 || is_beaten(cost + nodes_[node].cost)) continue;
        SmallVector<int> more = inputs;
        more.push_back(node);
        if (can_be_step(more, rest ^ part)) split(rest ^ part, more, cost + nodes_[node].cost);
      }
      if (others == 0) break;
    }
  }

  bool has_sparse_operand(Subset subset) const { return subset != 0 && ways_[subset].sparse >= 0; }

  /// False if no step starts with these inputs and has one more for `rest`.
  bool can_be_step(const SmallVector<int>& inputs, Subset rest) const {
    const auto sparse = std::ranges::count_if(inputs, [&](int k) { return is_sparse(k); });
    const auto count = std::ssize(inputs) + (rest != 0 ? 1 : 0);
    if (sparse == 0) return count <= 2 || has_sparse_operand(rest);
    return sparse == 1 || count <= 3;
  }

  /// True if inputs that cost so much can better neither kind of result.
  bool is_beaten(double cost) const {
    const Subset first = subset_ & -subset_;
    const bool can_be_sparse = has_sparse_operand(first) || has_sparse_operand(subset_ ^ first);
    const auto beats = [&](int node) { return node >= 0 && nodes_[node].cost <= cost; };
    return (!can_be_sparse || beats(ways_[subset_].sparse)) &&
           ((can_be_sparse && !may_densify_) || beats(ways_[subset_].dense));
  }

  void offer(SmallVector<int> inputs) {
    const auto sparse = std::ranges::count_if(inputs, [&](int k) { return is_sparse(k); });
    if (sparse == 0 || (sparse == 1 && may_densify_)) offer(inputs, false);
    put_sparse_first(inputs);
    for (int mask = 0; mask < std::min<Index>(sparse, inputs.size() == 3 ? 3 : 1); ++mask) {
      std::swap(inputs[0], inputs[mask]);
      offer(inputs, true);
    }
  }

  void offer(const SmallVector<int>& inputs, bool gives_sparse) {
    std::optional<Node> node = step(inputs, needed_, gives_sparse);
    int& best = gives_sparse ? ways_[subset_].sparse : ways_[subset_].dense;
    if (node && (best < 0 || node->cost < nodes_[best].cost)) best = add(*std::move(node));
  }

  /// Adds the steps that lead to a node, and returns its term's number.
  int emit(int id, int root, Plan& plan) const {
    if (id < operand_count_) return id;
    const Node& node = nodes_[id];
    SmallVector<int> inputs;
    for (const int input : node.inputs) inputs.push_back(emit(input, root, plan));
    if (id != root && node.has_sparse_operand && !node.result.is_sparse)
      plan.spells_out_zeros = true;
    plan.steps.push_back({inputs, node.needed, node.result.is_sparse});
    return operand_count_ + static_cast<int>(plan.steps.size()) - 1;
  }

  const Subscripts& subscripts_;
  PlanGoal goal_;
  int operand_count_;
  std::vector<Node> nodes_;
  /// The terms that no step has read yet. Subsets are of these.
  std::vector<int> open_;
  std::vector<Ways> ways_;
  // Of the subset that is being searched.
  Subset subset_ = 0;
  LabelSet needed_;
  bool may_densify_ = false;
};

}  // namespace

Plan plan_summation(std::vector<Estimate> operands, PlanGoal goal, const Subscripts& subscripts) {
  Plan plan = Planner(operands, goal, subscripts).plan(kQuicklySearched);
  if (operands.size() <= kQuicklySearched || plan.cost < kCostOfLongSearch) return plan;
  return Planner(std::move(operands), goal, subscripts).plan(kMostSearched);
}

}  // namespace sparsor::detail
