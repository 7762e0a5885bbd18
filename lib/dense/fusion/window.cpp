#include "dense/fusion/window.hpp"

#include <algorithm>

#include "dense/fusion/defer.hpp"

namespace sparsor::detail {
namespace {

/// A program this long gains nothing more by growing.
constexpr std::size_t kMostNodes = 256;
/// Of the large arrays that nodes read: how many in all, and how many that nothing else uses.
constexpr std::size_t kMostInputs = 32;
constexpr Index kMostOrphans = 4;

/// Memory that a node reads, and how many references to it there are.
struct Input {
  const void* address;
  Index users;
};

Index distinct_elements(const Tensor& x) {
  Index count = 1;
  for (int axis = 0; axis < x.rank(); ++axis) count *= x.strides()[axis] != 0 ? x.shape()[axis] : 1;
  return count;
}

template <class F>
void for_each_large_input(const Node& node, const F& f) {
  const auto of_buffer = [&](const Buffer& buffer, Index read) {
    if (read >= kLeastDeferred || buffer.is_pooled())
      f(Input{buffer.data(), static_cast<Index>(buffer.users())});
  };
  if (const auto* gather = std::get_if<work::Gather>(&node.work))
    of_buffer(gather->positions.buffer(), gather->positions.size());
  for (const auto& [view, link] : node.operands) {
    const NodePtr& source = link.node();
    if (source == nullptr) {
      of_buffer(TensorAccess::handle(view), distinct_elements(view));
    } else if (!source->is_pending() && source->layout.size() >= kLeastDeferred) {
      f(Input{source->value.data(), source->all_links()});
    }
  }
}

}  // namespace

void Window::make_room() {
  if (nodes_.size() >= kMostNodes) {
    std::erase_if(nodes_, [](const std::weak_ptr<Node>& weak) {
      const NodePtr node = weak.lock();
      return node == nullptr || !node->is_pending();
    });
    if (nodes_.size() >= kMostNodes / 2) flush();
  }
  if (std::exchange(needs_look_, false) && keeps_too_much()) flush();
}

void Window::add(const NodePtr& node) {
  nodes_.push_back(node);
  for_each_large_input(*node, [&](const Input& input) {
    needs_look_ = needs_look_ || std::ranges::count(large_inputs_, input.address) == 0;
  });
}

void Window::flush() {
  settle(held(INT64_MAX), writes_);
  nodes_.clear();
  large_inputs_.clear();
  needs_look_ = false;
}

void Window::demand(const NodePtr& node) {
  std::vector<NodePtr> demanded = held(node->layout.size() < kLeastDeferred ? kLeastDeferred : 0);
  demanded.push_back(node);
  settle(demanded, writes_);
  needs_look_ = true;
}

std::vector<NodePtr> Window::held(Index below_size) const {
  std::vector<NodePtr> found;
  for (std::size_t k = 0; below_size > 0 && k < nodes_.size(); ++k) {
    NodePtr node = nodes_[k].lock();
    if (node != nullptr && node->is_pending() && node->links(Role::holder) > 0 &&
        node->layout.size() < below_size) {
      found.push_back(std::move(node));
    }
  }
  return found;
}

bool Window::keeps_too_much() {
  std::vector<NodePtr> pending;
  for (const std::weak_ptr<Node>& weak : nodes_) {
    if (NodePtr node = weak.lock(); node != nullptr && node->is_pending())
      pending.push_back(std::move(node));
  }
  nodes_.assign(pending.begin(), pending.end());
  large_inputs_.clear();
  std::vector<Index> other_users;
  const std::scoped_lock lock(graph_mutex());
  for (const NodePtr& node : pending) {
    for_each_large_input(*node, [&](const Input& input) {
      const Index k = std::ranges::find(large_inputs_, input.address) - large_inputs_.begin();
      if (k == std::ssize(large_inputs_)) {
        large_inputs_.push_back(input.address);
        other_users.push_back(input.users);
      }
      --other_users[k];
    });
  }
  return large_inputs_.size() >= kMostInputs || std::ranges::count(other_users, 0) >= kMostOrphans;
}

}  // namespace sparsor::detail
