// The ranks of a communicator, and the only code that calls MPI.
//
// Every transfer starts with the same small all-reduce, the roll call, in which each rank says what
// it is about to do. A rank that has failed answers with its error instead, so it meets the others
// whichever transfer they have reached. Nothing may throw between a roll call and its transfer.
#pragma once

#include <mpi.h>

#include <optional>

#include "autodiff/joint.hpp"
#include "mpi/claims.hpp"

namespace sparsor::detail {

/// Consecutive rows of some memory, of which rank r has those from starts[r] on.
struct RowsByRank {
  std::byte* data;
  Index row_bytes;
  std::span<const Index> starts;
};

class Group final : public Partners {
 public:
  /// The communicator's one group, which talks on a duplicate so as not to meet the caller's
  /// messages.
  static std::shared_ptr<Group> of(std::string_view call, MPI_Comm comm);

  explicit Group(MPI_Comm comm);
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;
  ~Group() override;

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// A number that no other group in this process has had.
  int serial() const { return serial_; }
  /// The same on every rank, and new after each roll call.
  Index clock() const { return clock_; }

  bool any(bool holds) override { return roll_call({"grad"}, holds ? 1 : 0).most == 1; }
  void together(FunctionRef<void()> work) override;
  /// Each roll call meanwhile also compares the call, which takes no more messages.
  void together(const Call& call, FunctionRef<void()> work);
  /// Unless the others have thrown it too, they are told of it before this rank's next roll call.
  void note_failure(const std::exception_ptr& failure) {
    if (failure != agreed_) untold_.push_back(failure);
  }
  /// Answers roll calls until every rank is here, so that none waits for one that has finished.
  void leave() noexcept;

  struct Range {
    Index least, most;
  };
  /// Throws on every rank if one has failed or claims otherwise. Gives the range of their numbers.
  Range roll_call(const Claim& claim, Index number = 0);

  /// Every rank's number.
  std::vector<Index> pool(const Claim& claim, Index number);
  /// What each rank has for this one, given what this one has for each.
  std::vector<Index> swap(std::string_view call, const std::vector<Index>& numbers);

  // These three also pass a number through their roll call.

  /// Overwrites a contiguous tensor, neither bool nor float16, with its sum over the ranks.
  Range sum(const Claim& claim, Index number, const Tensor& x);
  /// Fills in the other ranks' rows.
  Range complete(const Claim& claim, Index number, const RowsByRank& rows);
  /// Sends each rank its rows of `out`, and takes its rows of `in`.
  Range exchange(const Claim& claim, Index number, const RowsByRank& out, const RowsByRank& in);

 private:
  void tell_noted_failures();
  Range answer(Index claim_hash, Index number, const std::exception_ptr& failure, bool& agrees);
  [[noreturn]] void throw_from(int root, const std::exception_ptr& own, bool is_everywhere);
  std::string broadcast(std::string words, int root);

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0, size_ = 1, serial_;
  Index clock_ = 0;
  Call no_call_;
  const Call* call_ = &no_call_;
  /// The last error that every rank threw, which need not be announced as it unwinds.
  std::exception_ptr agreed_;
  std::vector<std::exception_ptr> untold_;
};

using GroupPtr = std::shared_ptr<Group>;

/// `Group::together` for work that has a result.
template <class Work>
auto together(Group& group, const Call& call, const Work& work) {
  std::optional<std::invoke_result_t<const Work&>> result;
  group.together(call, [&] { result.emplace(work()); });
  return std::move(result).value();
}

/// For work that need not communicate. Its error is thrown at once, since waiting could hang.
template <class Work>
auto noting_failure(Group& group, const Work& work) {
  try {
    return work();
  } catch (...) {
    group.note_failure(std::current_exception());
    throw;
  }
}

}  // namespace sparsor::detail
