#include "backend/cpu/program/machine.hpp"

#include <map>

#include "backend/index.hpp"

namespace sparsor::detail {
namespace {

AroundAxis part_of(AroundAxis layout, Index size) {
  return {size / (layout.rows * layout.width), layout.rows, layout.width};
}

}  // namespace

void run_on_part(const Work& work, const Strided& x, const Strided& out, Index first) {
  if (const auto* fold = std::get_if<work::FoldRows>(&work))
    return backend::fold(fold->fold, x, part_of(fold->layout, x.size), out);
  if (const auto* scan = std::get_if<work::ScanRows>(&work))
    return backend::scan(scan->scan, x, part_of(scan->layout, x.size), out);
  const auto& [positions, fill] = std::get<work::Gather>(work);
  backend::gather(x, positions.part(first, out.size), fill, out);
}

// Each step runs as early as it can. Passes take the odd turns and other steps the even ones, so
// those never split a pass that they do not depend on.
Machine::Plan::Plan(const Program& whole, Index lines)
    : program(&whole), tile_lines(lines), is_handed_on(whole.steps.size()) {
  std::vector<Index> turns;
  std::map<std::pair<Index, Index>, std::vector<Index>> by_turn;
  for (const auto& [work, operands, result, overwrites] : whole.steps) {
    const Index number = std::ssize(turns);
    const Index parity = is_elementwise(*work) ? 1 : 0;
    Index turn = 0;
    for (const Program::Operand& x : operands) {
      if (x.step) turn = std::max(turn, turns[*x.step] + (x.is_aligned ? 0 : 1));
    }
    turn += (turn + parity) % 2;
    turns.push_back(turn);
    for (const Program::Operand& x : operands) {
      if (x.step && turns[*x.step] != turn) is_handed_on[*x.step] = true;
    }
    if (runs(number)) by_turn[{turn, parity == 1 ? result.size : number}].push_back(number);
    if (result.data != nullptr) written_bytes += result.size * item_bytes(result.dtype);
  }
  for (auto& [turn, steps] : by_turn) stages.push_back(std::move(steps));
}

bool Machine::Plan::runs(Index step) const {
  return !program->tiling.closing ||
         !std::holds_alternative<work::FoldRows>(*program->steps[step].work);
}

Machine::Machine(const Plan& plan) : plan_(plan), tiles_(plan.program->steps.size()) {
  const std::vector<Program::Step>& steps = plan.program->steps;
  for (std::size_t k = 0; k < steps.size(); ++k) {
    if (!plan.is_handed_on[k]) continue;
    const Index count = elements_in({0, plan.tile_lines, 0}, steps[k].result.size).count;
    tiles_[k] = Array<std::byte>(count * item_bytes(steps[k].result.dtype));
  }
  passes_.reserve(plan.stages.size());
  for (const std::vector<Index>& stage : plan.stages) {
    std::optional<Pass>& pass = passes_.emplace_back();
    if (is_elementwise(*steps[stage[0]].work))
      pass.emplace(*plan.program, stage, tiles_, StreamingWriter::streams(plan.written_bytes));
  }
}

Stretch Machine::elements_in(Stretch lines, Index size) const {
  const Index length = size / plan_.program->tiling.lines;
  return {lines.first * length, lines.count * length, lines.in_tile * length};
}

void Machine::run_step(Index number, Stretch lines, const StreamingWriter& writer) const {
  const auto& [work, operands, result, overwrites] = plan_.program->steps[number];
  const auto part = [&](const Strided& whole, std::byte* tile) {
    const auto [first, count, in_tile] = elements_in(lines, whole.size);
    return tile != nullptr ? Strided{tile, whole.dtype, 0}.part(in_tile, count)
                           : whole.part(first, count);
  };
  const Program::Operand& x = operands[0];
  const Strided in = std::holds_alternative<work::Gather>(*work)
                         ? x.elements
                         : part(x.elements, x.step ? tile_of(*x.step) : nullptr);
  const Strided out = part(result, tile_of(number));
  const Index first = elements_in(lines, result.size).first;
  run_on_part(*work, in, out, first);
  if (result.data != nullptr && plan_.is_handed_on[number])
    writer.write(result.at(first), out.data, out.size * item_bytes(out.dtype));
}

void Machine::run(Stretch lines, const StreamingWriter& writer) {
  for (std::size_t stage = 0; stage < passes_.size(); ++stage) {
    const Index leader = plan_.stages[stage][0];
    if (std::optional<Pass>& pass = passes_[stage]) {
      pass->run(elements_in(lines, plan_.program->steps[leader].result.size), writer);
    } else {
      run_step(leader, lines, writer);
    }
  }
}

}  // namespace sparsor::detail
