#include "mpi/group.hpp"

#include <array>
#include <atomic>

#include "core/dtypes.hpp"
#include "core/fail.hpp"
#include "mpi/portable_error.hpp"

namespace sparsor::detail {
namespace {

/// MPI counts in int, so longer messages go in pieces.
constexpr Index kMostAtOnce = Index{1} << 30;

std::atomic<int> groups = 0;

bool is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// The key under which a communicator holds its group.
int group_key() {
  static const int key = [] {
    int made = 0;
    const auto release = [](MPI_Comm, int, void* held, void*) {
      delete static_cast<GroupPtr*>(held);
      return MPI_SUCCESS;
    };
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, release, &made, nullptr);
    return made;
  }();
  return key;
}

/// MPI_Finalize first drops the attributes of MPI_COMM_SELF, while all else still works.
void leave_at_finalize(GroupPtr group) {
  const auto leave = [](MPI_Comm, int, void* held, void*) {
    const std::unique_ptr<GroupPtr> owner(static_cast<GroupPtr*>(held));
    (*owner)->leave();
    return MPI_SUCCESS;
  };
  int key = 0;
  MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, leave, &key, nullptr);
  MPI_Comm_set_attr(MPI_COMM_SELF, key, new GroupPtr(std::move(group)));
}

MPI_Datatype part_type(DType dtype) {
  switch (real_dtype(dtype)) {
    case DType::int32: return MPI_UINT32_T;  // these wrap, as the library's sums do
    case DType::int64: return MPI_UINT64_T;
    case DType::float32: return MPI_FLOAT;
    default: return MPI_DOUBLE;
  }
}

struct Message {
  std::byte* data;
  int bytes, peer;
};

std::vector<Message> messages_for(const RowsByRank& rows) {
  std::vector<Message> messages;
  for (int peer = 0; peer + 1 < std::ssize(rows.starts); ++peer) {
    const Index end = rows.starts[peer + 1] * rows.row_bytes;
    for (Index at = rows.starts[peer] * rows.row_bytes; at < end; at += kMostAtOnce)
      messages.push_back({rows.data + at, static_cast<int>(std::min(end - at, kMostAtOnce)), peer});
  }
  return messages;
}

}  // namespace

GroupPtr Group::of(std::string_view call, MPI_Comm comm) {
  if (!is_running()) fail<ValueError>(call, "MPI is not running; call MPI_Init first");
  if (comm == MPI_COMM_NULL) fail<ValueError>(call, "the communicator is MPI_COMM_NULL");
  GroupPtr* held = nullptr;
  int is_found = 0;
  MPI_Comm_get_attr(comm, group_key(), static_cast<void*>(&held), &is_found);
  if (is_found == 0) {
    held = new GroupPtr(std::make_shared<Group>(comm));
    MPI_Comm_set_attr(comm, group_key(), held);
    // The ranks of any other communicator need not free it in step.
    if (comm == MPI_COMM_WORLD) leave_at_finalize(*held);
  }
  return *held;
}

Group::Group(MPI_Comm comm) : serial_(groups++) {
  MPI_Comm_dup(comm, &comm_);
  // After a failed transfer the ranks could not agree on anything, so it ends the job.
  MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(comm_, &rank_);
  MPI_Comm_size(comm_, &size_);
}

Group::~Group() {
  if (is_running()) MPI_Comm_free(&comm_);
}

void Group::together(FunctionRef<void()> work) {
  if (!is_running()) fail<ValueError>("mpi", "a sharded tensor was used after MPI_Finalize");
  try {
    work();
  } catch (...) {
    if (std::current_exception() == agreed_) throw;
    std::erase(untold_, std::current_exception());
    tell_noted_failures();
    bool agrees = false;
    answer(0, 0, std::current_exception(), agrees);
  }
  roll_call({"the end of a call"});
}

void Group::together(const Call& call, FunctionRef<void()> work) {
  const auto restore = [this](const Call* outer) { call_ = outer; };
  const std::unique_ptr<const Call, decltype(restore)> scope(std::exchange(call_, &call), restore);
  together(work);
}

// Each takes the place of the roll call that this rank missed by throwing.
void Group::tell_noted_failures() {
  for (const std::exception_ptr& failure : std::exchange(untold_, {})) {
    try {
      bool agrees = false;
      answer(0, 0, failure, agrees);
    } catch (...) {
      agreed_ = nullptr;  // the caller has had it already
    }
  }
}

void Group::leave() noexcept {
  for (bool are_all_here = false; !are_all_here;) {
    try {
      roll_call({"MPI_Finalize"});
      are_all_here = true;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the others have thrown it
    }
  }
}

Group::Range Group::roll_call(const Claim& claim, Index number) {
  tell_noted_failures();
  bool agrees = false;
  const Range range = answer(hash_of(*call_, claim), number, nullptr, agrees);
  if (!agrees) {
    const auto of_first = [&](const std::string& words) { return broadcast(words, 0); };
    answer(0, 0, difference_from_first(*call_, claim, of_first), agrees);
  }
  return range;
}

// One maximum gives it all: the first rank that failed, whether any did not, and two ranges.
Group::Range Group::answer(Index claim_hash, Index number, const std::exception_ptr& failure,
                           bool& agrees) {
  std::array<Index, 6> all{
      failure ? size_ - rank_ : 0, failure ? 0 : 1, claim_hash, ~claim_hash, number, ~number};
  MPI_Allreduce(MPI_IN_PLACE, all.data(), static_cast<int>(all.size()), MPI_INT64_T, MPI_MAX,
                comm_);
  ++clock_;
  if (all[0] > 0) throw_from(size_ - static_cast<int>(all[0]), failure, all[1] == 0);
  agrees = all[2] == ~all[3];
  return {~all[5], all[4]};
}

void Group::throw_from(int root, const std::exception_ptr& own, bool is_everywhere) {
  const std::string packed = broadcast(rank_ == root ? packed_error(own) : "", root);
  int is_same = is_everywhere && packed_error(own) == packed ? 1 : 0;
  MPI_Allreduce(MPI_IN_PLACE, &is_same, 1, MPI_INT, MPI_MIN, comm_);
  agreed_ = is_same == 1 ? own : unpacked_error(text(packed, " (on rank ", root, ")"));
  std::rethrow_exception(agreed_);
}

std::string Group::broadcast(std::string words, int root) {
  int length = static_cast<int>(words.size());
  MPI_Bcast(&length, 1, MPI_INT, root, comm_);
  words.resize(length);
  MPI_Bcast(words.data(), length, MPI_CHAR, root, comm_);
  return words;
}

std::vector<Index> Group::pool(const Claim& claim, Index number) {
  std::vector<Index> all(size_);
  roll_call(claim);
  MPI_Allgather(&number, 1, MPI_INT64_T, all.data(), 1, MPI_INT64_T, comm_);
  return all;
}

std::vector<Index> Group::swap(std::string_view call, const std::vector<Index>& numbers) {
  std::vector<Index> taken(size_);
  roll_call({call});
  MPI_Alltoall(numbers.data(), 1, MPI_INT64_T, taken.data(), 1, MPI_INT64_T, comm_);
  return taken;
}

Group::Range Group::sum(const Claim& claim, Index number, const Tensor& x) {
  std::byte* data = bytes(x);
  const Index part_bytes = item_bytes(real_dtype(x.dtype()));
  const Index end = x.size() * item_bytes(x.dtype());
  const Range numbers = roll_call(claim, number);
  for (Index at = 0; at < end; at += kMostAtOnce) {
    const auto count = static_cast<int>(std::min(end - at, kMostAtOnce) / part_bytes);
    MPI_Allreduce(MPI_IN_PLACE, data + at, count, part_type(x.dtype()), MPI_SUM, comm_);
  }
  return numbers;
}

Group::Range Group::complete(const Claim& claim, Index number, const RowsByRank& rows) {
  std::vector<int> counts(size_);
  std::vector<int> offsets(size_);
  const Range numbers = roll_call(claim, number);
  for (Index at = 0; at < rows.starts.back() * rows.row_bytes; at += kMostAtOnce) {
    const auto in_piece = [&](int r) {
      return static_cast<int>(
          std::clamp<Index>((rows.starts[r] * rows.row_bytes) - at, 0, kMostAtOnce));
    };
    for (int r = 0; r < size_; ++r) {
      offsets[r] = in_piece(r);
      counts[r] = in_piece(r + 1) - offsets[r];
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_BYTE, rows.data + at, counts.data(), offsets.data(),
                   MPI_BYTE, comm_);
  }
  return numbers;
}

Group::Range Group::exchange(const Claim& claim, Index number, const RowsByRank& out,
                             const RowsByRank& in) {
  const std::vector<Message> taken = messages_for(in);
  const std::vector<Message> sent = messages_for(out);
  std::vector<MPI_Request> requests(taken.size() + sent.size());
  const Range numbers = roll_call(claim, number);
  MPI_Request* next = requests.data();
  for (const auto& [data, count, peer] : taken)
    MPI_Irecv(data, count, MPI_BYTE, peer, 0, comm_, next++);
  for (const auto& [data, count, peer] : sent)
    MPI_Isend(data, count, MPI_BYTE, peer, 0, comm_, next++);
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  return numbers;
}

}  // namespace sparsor::detail
