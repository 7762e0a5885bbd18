#include "dense/fusion/node.hpp"

namespace sparsor::detail {

Link::Link(NodePtr node, Role role) : node_(std::move(node)), role_(role) {
  ++node_->link_counts[static_cast<std::size_t>(role_)];
}

Link::~Link() {
  if (node_ != nullptr) --node_->link_counts[static_cast<std::size_t>(role_)];
}

std::mutex& graph_mutex() {
  // Never destroyed, since the destructor of a global object may still need it.
  static std::mutex& mutex = *new std::mutex;
  return mutex;
}

const NodePtr* pending_node(const Tensor& x) {
  if (!is_deferred(x)) return nullptr;
  const NodePtr& node = node_of(TensorAccess::handle(x));
  return node->is_pending() ? &node : nullptr;
}

Tensor linked(const Tensor& view, NodePtr node, Role role) {
  return TensorAccess::on(view, Buffer::deferred(std::make_shared<Link>(std::move(node), role)));
}

}  // namespace sparsor::detail
