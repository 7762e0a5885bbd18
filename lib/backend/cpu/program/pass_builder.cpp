// Turns steps into a pass's instructions. Each value gets a slot of its own, and the slots then
// share a few registers.
#include <algorithm>
#include <bit>
#include <map>

#include "backend/cpu/program/pass.hpp"

namespace sparsor::detail {
namespace {

/// Short blocks let the processor overlap one instruction's arithmetic with another's wait for
/// memory. A lone instruction has nothing to overlap with.
constexpr Index kShortBlockBytes = StreamingWriter::kBlockBytes;
constexpr Index kLongBlockBytes = 4096;

bool is_one_number(const Strided& x) {
  return x.size == 1 || std::ranges::count(x.strides, 0) == std::ssize(x.strides);
}

}  // namespace

class Pass::Builder {
 public:
  Builder(Pass& pass, const Program& program, const TileBuffers& tiles)
      : pass_(pass), program_(program), tiles_(tiles) {}

  void add(Index number) {
    const Program::Step& step = program_.steps[number];
    const DType dtype = step.result.dtype;
    const Slot slot = compute(step);
    results_[{number, dtype}] = slot;
    const bool is_in_tile = tiles_[number].size() > 0;
    if (step.overwrites && !is_in_tile) {
      pass_.overwrites_.push_back({slot, &step.result, Array<std::byte>(kLongBlockBytes)});
      values_[slot].is_in_memory = true;
      return;
    }
    const bool is_in_place = !is_in_tile && !pass_.streams_ && step.result.data != nullptr;
    if (is_in_tile || is_in_place) {
      std::byte* start = is_in_tile ? tiles_[number].data() : step.result.at(0);
      pass_.writes_.push_back({start, {slot, item_bytes(dtype), is_in_tile}});
      values_[slot].is_in_memory = true;
    }
    if (!is_in_place && step.result.data != nullptr)
      pass_.instructions_.back().copies.push_back({read_now(slot), &step.result});
  }

  void finish() {
    for (Instruction& instruction : pass_.instructions_) {
      std::erase_if(instruction.terms, [&](const AccumulatorTerm& term) {
        return term.move == Move::store && !is_needed(values_[term.slot]);
      });
    }
    Index widest = 1;
    for (const Value& value : values_) widest = std::max(widest, item_bytes(value.dtype));
    const auto span = static_cast<std::size_t>(program_.tiling.longest_span);
    const bool overlaps = pass_.streams_ || pass_.instructions_.size() > 1;
    pass_.block_length_ = std::min<Index>((overlaps ? kShortBlockBytes : kLongBlockBytes) / widest,
                                          std::bit_ceil(span));
    place_registers(pass_.block_length_ * widest);
  }

 private:
  static constexpr Index kNever = -1;

  struct Value {
    DType dtype;
    /// The positions of instructions.
    Index maker = kNever, last_reader = kNever;
    bool is_in_memory = false;
    /// True if an accumulator may read its first element in place of each.
    bool is_number = false;
    /// What its register is filled with, once and for all.
    const Strided* constant = nullptr;
    /// True until its first reader is found, which fetches it ahead.
    bool wants_fetch = false;
  };
  struct Source {
    Strided elements;
    std::span<const Index> shape;
    Slot slot;
  };

  static bool is_needed(const Value& value) {
    return value.is_in_memory || value.last_reader != kNever;
  }
  Index position() const { return std::ssize(pass_.instructions_) - 1; }

  Slot new_slot(Value value) {
    values_.push_back(value);
    return static_cast<Slot>(values_.size() - 1);
  }

  /// Notes that the latest instruction reads this slot.
  Slot read_now(Slot slot) {
    Value& value = values_[slot];
    value.last_reader = position();
    if (std::exchange(value.wants_fetch, false))
      pass_.instructions_.back().fetches.push_back({slot, item_bytes(value.dtype)});
    return slot;
  }

  Slot compute(const Program::Step& step) {
    const auto* apply = std::get_if<work::Apply>(step.work);
    const Program::Operand& first = step.operands[0];
    if (apply == nullptr)
      return cast(operand(first, step.result, first.elements.dtype, false), step.result.dtype);
    const Signature& op = apply->op;
    const std::optional<Move> move = move_for(op);
    std::array<Slot, kMostOperands> in{};
    for (std::size_t k = 0; k < op.arity; ++k) {
      const Slot slot = operand(step.operands[k], step.result, op.inputs[k], move.has_value());
      std::fill(in.begin() + k, in.end(), slot);
    }
    const Slot out = move ? accumulate(*move, std::span(in).first(op.arity), op.output)
                          : emit(loops_of(op).cached, in, op.output);
    return op.output == step.result.dtype ? out : cast(out, step.result.dtype);
  }

  Slot emit(Loop loop, std::array<Slot, kMostOperands> in, DType dtype) {
    Instruction& instruction =
        pass_.instructions_.emplace_back(Instruction{.loop = loop, .in = in});
    for (const Slot slot : in) read_now(slot);
    return instruction.out = new_slot({dtype, position()});
  }

  Slot cast(Slot from, DType dtype) {
    return emit(cast_loop(values_[from].dtype, dtype), {from, from, from, from}, dtype);
  }

  /// Every result is stored at first. Stores that nothing reads are dropped at the end.
  Slot accumulate(Move move, std::span<const Slot> in, DType dtype) {
    const Accumulator accumulator = accumulator_for(dtype);
    if (position() < 0 || pass_.instructions_.back().accumulator != accumulator)
      pass_.instructions_.push_back({.accumulator = accumulator});
    std::vector<AccumulatorTerm>& terms = pass_.instructions_.back().terms;
    const auto is_running = [&](Slot slot) { return !terms.empty() && terms.back().slot == slot; };
    const auto take = [&](Move how, Slot slot) {
      terms.push_back({how, values_[slot].is_number, read_now(slot)});
    };
    const bool exchanges = !is_running(in.front()) && is_running(in.back());
    if (!exchanges && !is_running(in.front())) take(Move::load, in.front());
    if (in.size() == 1) {
      terms.push_back({move});
    } else {
      take(exchanges ? exchanged(move) : move, exchanges ? in.front() : in.back());
    }
    terms.push_back({Move::store, false, new_slot({dtype, position()})});
    return terms.back().slot;
  }

  Slot operand(const Program::Operand& operand, const Strided& model, DType dtype,
               bool takes_numbers) {
    const auto made = results_.find({operand.step.value_or(-1), operand.elements.dtype});
    if (made != results_.end()) {
      const auto [wanted, is_new] = results_.try_emplace({*operand.step, dtype});
      if (is_new) wanted->second = cast(made->second, dtype);
      return wanted->second;
    }
    Strided x = operand.elements;
    if (!operand.step && is_one_number(x))
      return new_slot({.dtype = dtype, .is_number = true, .constant = &operand.elements});
    if (operand.step) x.data = tiles_[*operand.step].data();
    BlockReader reader(x, model, dtype);
    Value value{.dtype = dtype, .is_in_memory = true};
    value.is_number = takes_numbers && reader.has_constant_rows();
    if (const std::optional<Slot> known = find_source(x, model, value)) return *known;
    value.wants_fetch = pass_.streams_ && !operand.step && x.dtype == dtype &&
                        x.size == model.size && x.strides.back() == 1;
    const Slot slot = new_slot(value);
    sources_.push_back({x, model.shape, slot});
    const Cursor cursor{slot, value.is_number ? 0 : item_bytes(dtype), operand.step.has_value()};
    pass_.reads_.push_back({std::move(reader), cursor});
    return slot;
  }

  std::optional<Slot> find_source(const Strided& x, const Strided& model, const Value& as) const {
    for (const auto& [other, shape, slot] : sources_) {
      if (other.data == x.data && other.dtype == x.dtype && values_[slot].dtype == as.dtype &&
          values_[slot].is_number == as.is_number && std::ranges::equal(other.shape, x.shape) &&
          std::ranges::equal(other.strides, x.strides) && std::ranges::equal(shape, model.shape)) {
        return slot;
      }
    }
    return std::nullopt;
  }

  /// The register of each slot that needs one. No instruction's output shares with its inputs.
  std::vector<Index> share_registers() const {
    std::vector<Index> registers(values_.size());
    std::vector<Index> busy_until;
    for (Slot slot = 0; slot < values_.size(); ++slot) {
      const Value& value = values_[slot];
      const bool is_dropped = !is_needed(value) && pass_.instructions_[value.maker].loop == nullptr;
      if (value.is_in_memory || is_dropped) continue;
      const auto is_free = [&](Index last) { return last < value.maker; };
      registers[slot] = std::ranges::find_if(busy_until, is_free) - busy_until.begin();
      if (registers[slot] == std::ssize(busy_until)) busy_until.emplace_back();
      busy_until[registers[slot]] =
          value.constant != nullptr ? position() : std::max(value.maker, value.last_reader);
    }
    return registers;
  }

  void place_registers(Index bytes) {
    const std::vector<Index> registers = share_registers();
    pass_.registers_ = Array<std::byte>((std::ranges::max(registers) + 1) * bytes);
    for (Slot slot = 0; slot < values_.size(); ++slot) {
      pass_.slots_.push_back(pass_.registers_.data() + (registers[slot] * bytes));
      const Value& value = values_[slot];
      if (value.constant == nullptr) continue;
      const Strided number{value.constant->data, value.constant->dtype, 1};
      BlockReader(number, {nullptr, value.dtype, pass_.block_length_}, value.dtype)
          .copy(0, pass_.block_length_, pass_.slots_[slot]);
    }
  }

  Pass& pass_;
  const Program& program_;
  const TileBuffers& tiles_;
  std::vector<Value> values_;                        // by slot, and so in the order of their makers
  std::map<std::pair<Index, DType>, Slot> results_;  // of the pass's steps, and their conversions
  std::vector<Source> sources_;
};

Pass::Pass(const Program& program, std::span<const Index> steps, const TileBuffers& tiles,
           bool streams)
    : streams_(streams) {
  Builder builder(*this, program, tiles);
  for (const Index step : steps) builder.add(step);
  builder.finish();
}

}  // namespace sparsor::detail
