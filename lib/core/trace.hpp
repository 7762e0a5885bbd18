// The hook through which ops tell a tape what ran. Nothing here knows a derivative.
#pragma once

#include <any>
#include <atomic>
#include <memory>
#include <span>
#include <utility>

#include <sparsor/dtype.hpp>

namespace sparsor {

class Tensor;

namespace detail {

struct ViewOf;

/// The number that a tape gives to a value it follows.
using Slot = Index;
inline constexpr Slot kConstant = -1;

class Recorder {
 public:
  Recorder() = default;
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  virtual ~Recorder() = default;

  /// Notes that `step` made `outputs` from `inputs`, and returns the first of the outputs'
  /// consecutive slots. The tensors carry older recorders only.
  virtual Slot record(const std::any& step, std::span<const Tensor> inputs,
                      std::span<const Slot> slots, std::span<const Tensor> outputs) = 0;

  /// An inner `grad` call's recorder is younger than the outer call's.
  bool is_younger_than(const Recorder& other) const { return birth_ > other.birth_; }
  /// False too while this thread has paused it.
  bool is_open() const;
  /// From now on, the tensors that this recorder followed are constants to it.
  void close() { open_ = false; }

 private:
  friend class RecordingPause;
  static inline std::atomic<std::uint64_t> births = 0;

  std::uint64_t birth_ = births++;
  std::atomic<bool> open_ = true;
};

/// While it lives, its thread sees as constants all that the recorders from before it follow.
class RecordingPause {
 public:
  RecordingPause() : outer_(std::exchange(first_awake, Recorder::births)) {}
  RecordingPause(const RecordingPause&) = delete;
  RecordingPause& operator=(const RecordingPause&) = delete;
  ~RecordingPause() { first_awake = outer_; }

 private:
  friend class Recorder;
  static inline thread_local std::uint64_t first_awake = 0;

  std::uint64_t outer_;
};

inline bool Recorder::is_open() const { return open_ && birth_ >= RecordingPause::first_awake; }

/// The recorders that follow one tensor, youngest first.
struct Trace {
  std::shared_ptr<Recorder> recorder;
  Slot slot;
  std::shared_ptr<const Trace> older;
  /// If the tensor is a view. It is set before the trace is shared.
  mutable std::shared_ptr<const ViewOf> view{};
};

}  // namespace detail
}  // namespace sparsor
