#include "dense/fusion/settle.hpp"

#include <algorithm>
#include <condition_variable>

#include "dense/device.hpp"
#include "dense/fusion/reuse.hpp"
#include "dense/fusion/schedule.hpp"

namespace sparsor::detail {
namespace {

std::condition_variable& claims_ended() {
  // Never destroyed, since the destructor of a global object may still need it.
  static std::condition_variable& ended = *new std::condition_variable;
  return ended;
}

/// Whether to write a result that no step needs in memory. One that is left out stays pending, and
/// is computed again if it is ever read.
bool is_worth_writing(const Node& node, bool has_other_readers, Index largest_held) {
  if (node.links(Role::holder) > 0 && node.layout.size() <= largest_held) return true;
  if (node.runs == 0) return has_other_readers;
  // The second run is a backward pass, and a third shows that more may come.
  return node.runs > 1 && (has_other_readers || node.links(Role::tape) > 0);
}

/// The work of one `settle`. It claims all the nodes that it needs at once, so two never deadlock.
class Evaluation {
 public:
  Evaluation() = default;
  Evaluation(const Evaluation&) = delete;
  Evaluation& operator=(const Evaluation&) = delete;
  ~Evaluation() {
    const std::scoped_lock lock(graph_mutex());
    give_up_claims();
  }

  void run(const std::vector<NodePtr>& demanded, Held& held) {
    {
      std::unique_lock lock(graph_mutex());
      claims_ended().wait(lock, [&] { return try_claim(demanded); });
    }
    if (std::ranges::any_of(nodes_, &Node::is_lost)) throw std::bad_alloc();
    std::ranges::sort(nodes_, {}, [](const NodePtr& node) { return node->birth; });
    for (Index place = 0; place < std::ssize(nodes_); ++place) nodes_[place]->place = place;
    const std::vector<Batch> batches = schedule(nodes_);
    if (std::ranges::any_of(nodes_, &Node::was_held_in_a_run)) held = Held::all;
    const std::vector<bool> is_written = choose_written(demanded, batches, held);
    for (const Batch& batch : batches) commit(batch, run_batch(batch, is_written));
  }

 private:
  bool try_claim(const std::vector<NodePtr>& demanded) {
    bool is_free = true;
    const auto claim = [&](const NodePtr& node) {
      if (node == nullptr || !node->is_pending() || node->claimant == this) return;
      is_free = is_free && node->claimant == nullptr;
      if (!is_free) return;
      nodes_.push_back(node);
      node->claimant = this;
    };
    std::ranges::for_each(demanded, claim);
    for (std::size_t k = 0; k < nodes_.size(); ++k) {  // NOLINT(modernize-loop-convert): it grows
      for (const Node::Operand& x : nodes_[k]->operands) claim(x.source.node());
    }
    if (is_free) return true;
    for (const NodePtr& node : nodes_) node->claimant = nullptr;
    nodes_.clear();
    return false;
  }

  void give_up_claims() {
    for (const NodePtr& node : nodes_) {
      if (node != nullptr) node->claimant = nullptr;
    }
    claims_ended().notify_all();
  }

  std::vector<bool> choose_written(const std::vector<NodePtr>& demanded,
                                   const std::vector<Batch>& batches, Held held) const {
    std::vector<bool> is_written(nodes_.size());
    Index largest = held == Held::all ? INT64_MAX : 0;
    for (const NodePtr& node : demanded) {
      if (node->is_pending()) is_written[node->place] = true;
      largest = std::max(largest, node->layout.size());
    }
    std::vector<int> readers(nodes_.size());
    for (const auto& [members, tiling] : batches) {
      for (const Index place : members) {
        for (const Node::Operand& x : nodes_[place]->operands) {
          const NodePtr& source = x.source.node();
          if (source == nullptr || !source->is_pending()) continue;
          ++readers[source->place];
          if (!std::ranges::binary_search(members, source->place)) is_written[source->place] = true;
        }
      }
    }
    const bool has_backward = std::ranges::any_of(
        nodes_, [](const NodePtr& node) { return node->links(Role::tape) > 0; });
    for (const NodePtr& node : nodes_) {
      // A fold's result is small to keep, and dear to compute again.
      if ((has_backward && std::holds_alternative<work::FoldRows>(node->work)) ||
          is_worth_writing(*node, node->links(Role::reader) > readers[node->place], largest)) {
        is_written[node->place] = true;
      }
    }
    return is_written;
  }

  static Program::Operand program_operand(const Node& reader, const Node::Operand& x,
                                          const Batch& batch) {
    Program::Operand operand{placed(x.view)};
    const NodePtr& source = x.source.node();
    if (source == nullptr) return operand;
    if (!source->is_pending()) {
      operand.elements.data = source->value.data();
      return operand;
    }
    const Index size = source->layout.size();
    operand.step = std::ranges::lower_bound(batch.members, source->place) - batch.members.begin();
    operand.is_aligned = is_elementwise(reader.work) && is_elementwise(source->work) &&
                         reader.layout.size() == size && lines_in_common(reader, x) == size;
    return operand;
  }

  /// Each member's result, which is null unless it is written.
  std::vector<Buffer> run_batch(const Batch& batch, const std::vector<bool>& is_written) const {
    Program program{{}, batch.tiling};
    std::vector<StepNode> step_nodes;
    program.steps.reserve(batch.members.size());
    step_nodes.reserve(batch.members.size());
    for (const Index place : batch.members) {
      const Node& node = *nodes_[place];
      step_nodes.push_back({&node, is_written[place]});
      Program::Step& step =
          program.steps.emplace_back(Program::Step{&node.work, {}, placed(node.layout)});
      step.operands.reserve(node.operands.size());
      for (const Node::Operand& x : node.operands)
        step.operands.push_back(program_operand(node, x, batch));
    }
    std::vector<Buffer> results = reusable_inputs(program, step_nodes);
    for (std::size_t k = 0; k < step_nodes.size(); ++k) {
      Program::Step& step = program.steps[k];
      step.overwrites = results[k].data() != nullptr;
      if (step_nodes[k].is_written && !step.overwrites) {
        results[k] = allocate_items(name(*step.work), step_nodes[k].node->layout.shape(),
                                    step.result.size, step.result.dtype, step.result.device);
      }
      step.result.data = results[k].data();
    }
    try {
      on(program.steps[0].result.device).run(program);
    } catch (...) {  // a thread found no memory for its few blocks
      const bool overwrote = std::ranges::any_of(program.steps, &Program::Step::overwrites);
      for (const Index place : batch.members) nodes_[place]->is_lost = overwrote;
      throw;
    }
    return results;
  }

  /// Lets go of a batch at once, so that what only it read is freed before the next one runs.
  void commit(const Batch& batch, std::vector<Buffer> results) {
    std::vector<std::vector<Node::Operand>> spent(results.size());
    {
      const std::scoped_lock lock(graph_mutex());
      for (std::size_t k = 0; k < results.size(); ++k) {
        Node& node = *nodes_[batch.members[k]];
        node.claimant = nullptr;
        ++node.runs;
        node.was_held_in_a_run = node.links(Role::holder) > 0;
        if (results[k].data() == nullptr) continue;
        node.value = std::move(results[k]);
        spent[k].swap(node.operands);
        node.is_settled.store(true, std::memory_order_release);
      }
    }
    claims_ended().notify_all();
    // Readers go first, so that freeing a long chain does not recurse.
    for (std::size_t k = spent.size(); k-- > 0;) {
      spent[k].clear();
      nodes_[batch.members[k]].reset();
    }
  }

  std::vector<NodePtr> nodes_;  // those that it has claimed, and null for those that are done
};

}  // namespace

void settle(const std::vector<NodePtr>& demanded, Held& held) {
  if (!demanded.empty()) reporting_exhaustion("fuse", [&] { Evaluation().run(demanded, held); });
}

}  // namespace sparsor::detail
