// The graph of deferred ops. A deferred tensor has a shape and strides but no memory: its buffer
// stands for a link to the node that will compute its elements.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "backend/program.hpp"
#include "dense/access.hpp"

namespace sparsor::detail {

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// Why a node is kept, which decides whether its result is worth writing to memory.
enum class Role : std::uint8_t {
  holder,  ///< a tensor in the program's hands
  tape,    ///< a tensor saved for a backward pass, which can compute it again
  reader   ///< another node
};

class Link {
 public:
  Link() = default;
  Link(NodePtr node, Role role);
  Link(const Link&) = delete;
  Link(Link&&) noexcept = default;
  Link& operator=(const Link&) = delete;
  Link& operator=(Link&&) = delete;
  ~Link();

  const NodePtr& node() const { return node_; }

 private:
  NodePtr node_;
  Role role_ = Role::reader;
};

struct Node {
  struct Operand {
    /// With no buffer if there is a source, from whose first element it starts.
    Tensor view;
    Link source;
  };

  /// `result` has no buffer.
  Node(Work what, Tensor result) : work(std::move(what)), layout(std::move(result)) {}

  int links(Role role) const { return link_counts[static_cast<std::size_t>(role)]; }
  /// Holders come first, since only they can make other links before they go.
  int all_links() const {
    const int holders = links(Role::holder);
    const int tapes = links(Role::tape);
    return holders + tapes + links(Role::reader);
  }
  bool is_pending() const { return !is_settled.load(std::memory_order_acquire); }

  Work work;
  Tensor layout;
  std::vector<Operand> operands;  ///< until it is settled
  /// A node is born after those that it reads.
  std::uint64_t birth = births++;
  /// True if it depends on memory that a user could write, unseen, after its scope has ended.
  bool reads_exposed = false;
  std::array<std::atomic<int>, 3> link_counts{};

  /// Once this is set, `value` holds the elements for good.
  std::atomic<bool> is_settled = false;
  Buffer value;

  /// The evaluation that is at work on it, and which alone uses the members below.
  const void* claimant = nullptr;
  Index place = 0;
  /// How often it was computed and not written.
  int runs = 0;
  bool was_held_in_a_run = false;
  /// True if a run failed that may have overwritten what it reads.
  bool is_lost = false;

  static inline std::atomic<std::uint64_t> births = 0;
};

/// Guards every node's `claimant` and `operands`. Nothing is computed or freed under it.
std::mutex& graph_mutex();

inline const NodePtr& node_of(const Buffer& deferred) {
  return static_cast<const Link*>(deferred.maker())->node();
}
/// The node that has yet to compute x, if there is one.
const NodePtr* pending_node(const Tensor& x);
/// A deferred tensor with this view of the node's result.
Tensor linked(const Tensor& view, NodePtr node, Role role);

}  // namespace sparsor::detail
