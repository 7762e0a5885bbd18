#include "autodiff/tape.hpp"

#include <map>
#include <mutex>

#include <sparsor/checkpoint.hpp>

#include "core/callback.hpp"
#include "core/memory/limit.hpp"
#include "dense/device.hpp"
#include "dense/fusion/defer.hpp"
#include "dense/record.hpp"
#include "dense/reduce/folds.hpp"
#include "dense/views.hpp"

namespace sparsor::detail {
namespace {

/// What traced tensors point to. It hands its nodes over when the call ends, so a tensor that
/// outlives the call keeps nothing else alive.
class NodeRecorder final : public Recorder {
 public:
  Slot record(const std::any& step, std::span<const Tensor> inputs, std::span<const Slot> slots,
              std::span<const Tensor> outputs) override {
    return reporting_exhaustion("grad", [&] {
      const Slot first = add_step(step, {inputs, slots, outputs});
      const auto* joint = std::any_cast<step::Joint>(&step);
      if (joint != nullptr || step.type() == typeid(OwnRule)) saw_own_rule = true;
      if (joint != nullptr) {
        const std::scoped_lock lock(mutex_);
        joints[first] = joint->partners;
      }
      return first;
    });
  }

  Slot add(std::span<const Tensor> outputs, std::span<const Slot> sources = {},
           Backward backward = {}) {
    const std::scoped_lock lock(mutex_);
    const Interval slots{std::ssize(nodes_), std::ssize(nodes_) + std::ssize(outputs)};
    for (const Tensor& output : outputs)
      nodes_.push_back({output.shape(), output.dtype(), output.device(), slots});
    nodes_[slots.begin].sources = {sources.begin(), sources.end()};
    nodes_[slots.begin].backward = std::move(backward);
    return slots.begin;
  }

  std::deque<Tape::Node> finish() {
    close();
    const std::scoped_lock lock(mutex_);
    segments_.clear();
    return std::exchange(nodes_, {});
  }

  std::atomic<bool> saw_own_rule = false;
  Tape::Joints joints;

 private:
  Slot add_step(const std::any& step, const Context& context) {
    const std::uint64_t checkpoint = CheckpointScope::outermost_from(first_checkpoint_);
    if (checkpoint == 0) return add(context.outputs, context.slots, backward_of(step, context));
    const Slot first = add(context.outputs, context.slots);
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<Segment>& segment = segments_[checkpoint];
    if (segment == nullptr) segment = std::make_shared<Segment>();
    segment->add(step, context, first);
    nodes_[first].segment = segment;
    return first;
  }

  std::mutex mutex_;
  std::deque<Tape::Node> nodes_;
  std::uint64_t first_checkpoint_ = CheckpointScope::next_number();
  std::map<std::uint64_t, std::shared_ptr<Segment>> segments_;
};

/// While it lives, its recorder is on the list of this thread's.
struct Recording {
  explicit Recording(std::shared_ptr<Recorder> own)
      : recorder(std::move(own)), outer(std::exchange(innermost, this)) {}
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { innermost = outer; }

  static inline thread_local const Recording* innermost = nullptr;
  std::shared_ptr<Recorder> recorder;
  const Recording* outer;
};

/// Undoes the broadcasting, the promotion and the change of device that a step applied to an input.
Tensor fit(Tensor gradient, const Tape::Node& input) {
  if (is_complex(gradient.dtype()) && !is_complex(input.dtype)) {
    gradient = real(std::move(gradient));
  }
  if (gradient.shape() != input.shape) {
    const Shape padded = padded_to_rank(input.shape, gradient.rank());
    const AxisList repeated = axes_where(axis_range(0, gradient.rank()), [&](int axis) {
      return padded[axis] != gradient.shape()[axis];
    });
    gradient = reshaped(fold_axes(Fold::sum, gradient, repeated, compute_dtype(gradient.dtype())),
                        input.shape);
  }
  if (gradient.device() != input.device) gradient = to_device(gradient, input.device);
  return astype(std::move(gradient), input.dtype);
}

void accumulate(std::optional<Tensor>& total, Tensor gradient, const Place* place,
                const Tape::Node& input) {
  if (place != nullptr) {
    total = with_piece_added(std::exchange(total, {}), input.shape, gradient, *place);
    return;
  }
  gradient = fit(std::move(gradient), input);
  total = total ? *std::move(total) + std::move(gradient) : std::move(gradient);
}

/// Runs the work so that a failure in one process reaches the partners of every joint step.
void run_together(std::span<Partners* const> partners, FunctionRef<void()> work) {
  if (partners.empty()) {
    work();
  } else {
    partners[0]->together([&] { run_together(partners.subspan(1), work); });
  }
}

}  // namespace

Tensor followed_by_every_tape(const Tensor& x) {
  const OwnRule from_nothing = [](Cotangents, const Leaves&, const Leaves&) { return Leaves(); };
  Leaves inputs{x};
  for (const Recording* at = Recording::innermost; at != nullptr; at = at->outer) {
    if (!at->recorder->is_open()) continue;
    Tensor& anchor = inputs.emplace_back(filled("grad", {}, 0, DType::float64, Device::cpu));
    follow(anchor, at->recorder, at->recorder->record(from_nothing, {}, {}, {&anchor, 1}));
  }
  return with_own_rule(untraced(x), inputs, [](const Tensor& g, const Tensor&, Leaves gradients) {
    std::ranges::transform(gradients, gradients.begin(), untraced);  // the anchors are zeros
    gradients[0] = g;
    return gradients;
  });
}

Tape::Tape(std::string_view call, const LeafFunction& f, const Leaves& inputs)
    : whole_{std::ssize(inputs), {}, {}} {
  const auto recorder = std::make_shared<NodeRecorder>();
  Leaves followed = inputs;
  for (Tensor& x : followed) {
    if (!is_inexact(x.dtype())) {
      fail<DTypeError>(call, "a tensor of ", x.dtype(),
                       " has no gradient; convert it with astype, or capture it in the function "
                       "rather than passing it");
    }
    follow(x, recorder, whole_.sources.emplace_back(recorder->add({&x, 1})));
  }
  try {
    const Recording recording(recorder);
    outputs_ = f(followed);
  } catch (...) {
    recorder->finish();
    throw;
  }
  nodes_ = recorder->finish();
  joints_ = std::move(recorder->joints);
  has_own_rules_ = recorder->saw_own_rule;
  for (Tensor& output : outputs_) whole_.results.push_back(peel(output, *recorder));
}

// Every backward pass is fused. A rule of the user's may run out of memory too.
Leaves Tape::run_pass(std::string_view call, FunctionRef<Leaves()> backward) const {
  std::vector<Partners*> distinct;
  for (const auto& [slot, partners] : joints_) {
    if (std::ranges::count(distinct, partners.get()) == 0) distinct.push_back(partners.get());
  }
  Leaves gradients;
  run_together(distinct, [&] {
    gradients = Callback::passing_exceptions(
        [&] { return reporting_exhaustion(call, [&] { return fusing_out_of_cache(backward); }); });
  });
  return gradients;
}

void Tape::require_suited(const Leaves& cotangents) const {
  for (std::size_t k = 0; k < outputs_.size(); ++k) {
    if (whole_.results[k] == kConstant) continue;
    require_convertible("pullback", cotangents[k].dtype(), outputs_[k].dtype());
    common_device("pullback", cotangents[k], outputs_[k]);
  }
}

Leaves Tape::pull(const Leaves& cotangents) const {
  return run_pass("pullback", [&] {
    require_suited(cotangents);
    return run_backward(whole_, cotangents, [](Slot) {});
  });
}

Leaves Tape::pull(const Stage& stage, const Leaves& cotangents) const {
  return run_pass("pullback", [&] { return run_backward(stage, cotangents, [](Slot) {}); });
}

Leaves Tape::pull_once(const Leaves& cotangents) && {
  const auto release = [this](Slot slot) { nodes_.resize(slot); };
  return run_pass("grad", [&] { return run_backward(whole_, cotangents, release); });
}

// A step's inputs have lower slots than its outputs, so one sweep down the slots visits each step
// after everything that used it, with no recursion.
Leaves Tape::run_backward(const Stage& stage, const Leaves& cotangents,
                          FunctionRef<void(Slot)> release) const {
  std::map<Slot, std::optional<Tensor>> pending;
  for (const auto& [slot, partners] : joints_) pending[slot];
  for (std::size_t k = 0; k < stage.results.size(); ++k) {
    const Slot slot = stage.results[k];
    if (slot != kConstant) accumulate(pending[slot], cotangents[k], nullptr, nodes_[slot]);
  }
  std::map<Slot, Backward> replayed;
  // To outer tapes, the way back through a checkpoint is one too.
  std::optional<CheckpointScope> for_outer_tapes;
  const auto backward_at = [&](Slot slot) -> const Backward& {
    const Node& node = nodes_[slot];
    if (replayed.contains(slot)) return replayed.at(slot);
    for_outer_tapes.reset();
    if (node.segment == nullptr) return node.backward;
    if (node.segment->is_followed()) for_outer_tapes.emplace();
    replayed.merge(node.segment->replay(slot));
    return replayed.at(slot);
  };
  const auto take = [&](Slot slot) {
    auto found = pending.extract(slot);
    return found && found.mapped()
               ? *std::move(found.mapped())
               : broadcasted(filled("grad", {}, 0, nodes_[slot].dtype, nodes_[slot].device),
                             nodes_[slot].shape);
  };
  for (Leaves taken; !pending.empty() && pending.rbegin()->first >= stage.start;) {
    const auto [first, last] = nodes_[pending.rbegin()->first].outputs;
    if (joints_.contains(first) && !joints_.at(first)->any(pending[first].has_value())) {
      pending.erase(first);
      continue;
    }
    for (Slot slot = first; slot < last; ++slot) taken.push_back(take(slot));
    const SmallVector<Slot> sources = nodes_[first].sources;
    const std::shared_ptr<const Place> place = backward_at(first).place;
    Leaves gradients = backward_at(first).gradients(taken);
    taken.clear();
    replayed.erase(replayed.lower_bound(first), replayed.end());
    release(first);
    for (std::size_t k = 0; k < sources.size(); ++k) {
      if (sources[k] == kConstant) continue;
      accumulate(pending[sources[k]], std::move(gradients[k]), place.get(), nodes_[sources[k]]);
    }
  }
  Leaves gradients;
  for (const Slot slot : stage.sources) gradients.push_back(contiguous(take(slot)));
  return gradients;
}

}  // namespace sparsor::detail
