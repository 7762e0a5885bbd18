#include "autodiff/forward.hpp"

#include <numeric>
#include <set>

#include "core/dtypes.hpp"
#include "dense/access.hpp"
#include "dense/device.hpp"

namespace sparsor::detail {
namespace {

using Stage = Tape::Stage;

double bytes_of(const Tape::Node& node) {
  return std::accumulate(node.shape.begin(), node.shape.end(),
                         static_cast<double>(item_bytes(node.dtype)), std::multiplies<double>());
}

/// Where stages start, apart from the first: each at a checkpoint that lies inside no other.
std::vector<Slot> cuts_in(const Tape& tape) {
  if (tape.has_joints()) return {};  // partners could cut in other places
  const std::deque<Tape::Node>& nodes = tape.nodes();
  // A stage that reads a piece of a tensor pays for the whole, so it must be several times that.
  double least = 0x1p25;
  for (const Tape::Node& node : nodes) least = std::max(least, 4 * bytes_of(node));
  std::vector<Slot> cuts;
  double dropped = 0;
  for (Slot slot = 0, open_until = 0; slot < std::ssize(nodes); ++slot) {
    if (nodes[slot].segment == nullptr) continue;
    if (slot > open_until && dropped >= least) {
      cuts.push_back(slot);
      dropped = 0;
    }
    open_until = std::max(open_until, nodes[slot].segment->last_step());
    dropped += bytes_of(nodes[slot]);
  }
  return cuts;
}

/// What the stage's results depend on, before it.
std::vector<Slot> sources_of(const Tape& tape, const Stage& stage) {
  std::set<Slot> open(stage.results.begin(), stage.results.end());
  while (!open.empty() && *open.rbegin() >= stage.start) {
    const Slot first = tape.nodes()[*open.rbegin()].outputs.begin;
    open.erase(open.lower_bound(first), open.end());
    open.insert(tape.nodes()[first].sources.begin(), tape.nodes()[first].sources.end());
  }
  return {open.upper_bound(kConstant), open.end()};
}

std::vector<Stage> stages_of(const Tape& tape) {
  const Stage& whole = tape.whole();
  std::vector<Slot> starts = cuts_in(tape);
  if (starts.empty()) return {whole};
  starts.insert(starts.begin(), whole.start);
  std::vector<Stage> stages(starts.size());
  std::set<Slot> wanted;
  for (std::size_t k = stages.size(); k-- > 0;) {
    const auto own = wanted.lower_bound(starts[k]);
    stages[k].start = starts[k];
    stages[k].results = k + 1 == stages.size() ? whole.results : std::vector(own, wanted.end());
    stages[k].sources = sources_of(tape, stages[k]);
    wanted.erase(own, wanted.end());
    wanted.insert(stages[k].sources.begin(), stages[k].sources.end());
  }
  return stages;
}

/// The tape of a stage's pullback.
Tape turned(std::string_view call, const Tape& tape, const Stage& stage,
            const LeafFunction& pullback) {
  Leaves origins;
  for (std::size_t k = 0; k < stage.results.size(); ++k) {
    const auto zeros_as = [&](const Shape& shape, DType dtype, Device device) {
      origins.push_back(filled(call, shape, 0, inexact_dtype(dtype), device));
    };
    if (stage.results[k] == kConstant) {
      const Tensor& output = tape.outputs()[k];
      zeros_as(output.shape(), output.dtype(), output.device());
    } else {
      const Tape::Node& node = tape.nodes()[stage.results[k]];
      zeros_as(node.shape, node.dtype, node.device);
    }
  }
  return {call, pullback, origins};
}

}  // namespace

Forward::Forward(std::string_view call, const Tape& tape)
    : call_(call), tape_(tape), stages_(stages_of(tape)) {}

std::vector<Leaves> Forward::push(const std::vector<Leaves>& tangents) {
  std::vector<std::map<Slot, Tensor>> known(tangents.size());
  for (std::size_t set = 0; set < tangents.size(); ++set) {
    for (Slot slot = 0; const Tensor& tangent : tangents[set]) known[set][slot++] = tangent;
  }
  std::map<Slot, const Stage*> last_reader;
  for (const Stage& stage : stages_) {
    for (const Slot slot : stage.sources) last_reader[slot] = &stage;
  }
  std::vector<Leaves> changes(tangents.size());
  for (const Stage& stage : stages_) {
    if (has_stages()) turned_.reset();
    if (!turned_)
      turned_ = turned(call_, tape_, stage, [&](const Leaves& u) { return tape_.pull(stage, u); });
    for (std::size_t set = 0; set < tangents.size(); ++set) {
      Leaves given;
      for (const Slot slot : stage.sources) {
        given.push_back(known[set].at(slot));
        if (last_reader[slot] == &stage) known[set].erase(slot);
      }
      changes[set] = turned_->pull(given);
      for (std::size_t k = 0; k < stage.results.size(); ++k)
        known[set][stage.results[k]] = changes[set][k];
    }
  }
  return changes;
}

Leaves push_once(std::string_view call, Tape tape, const Leaves& tangents) {
  if (Forward forward(call, tape); forward.has_stages()) return forward.push({tangents})[0];
  const auto pullback = [&](const Leaves& u) { return std::move(tape).pull_once(u); };
  return turned(call, tape, tape.whole(), pullback).pull_once(tangents);
}

}  // namespace sparsor::detail
