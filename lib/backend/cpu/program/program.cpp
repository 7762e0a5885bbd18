// Cuts a program into tiles for the threads. A tile is a few lines or, if folds close the program,
// one of the stacks that `backend::fold` would cut, so that they add in its order.
#include <numeric>

#include "backend/cpu/program/machine.hpp"
#include "backend/cpu/reduce/fold_loops.hpp"
#include "backend/elementwise.hpp"
#include "backend/index.hpp"
#include "core/parallel/parallel.hpp"

namespace sparsor::detail {
namespace {

/// A few buffers of this many elements fit the second-level cache.
constexpr Index kLongestLine = Index{1} << 14;
/// Enough to pay for starting each stage.
constexpr Index kTileElements = kLongestLine / 2;

using UseMachine = FunctionRef<void(Machine&, const StreamingWriter&, Index tile)>;

void for_each_tile(const Machine::Plan& plan, Index tiles, UseMachine use) {
  const Index span = plan.program->tiling.longest_span;
  const Index steps = std::ssize(plan.program->steps);
  Meter::add_steps(span * steps);
  // Each chunk builds a machine, so chunks are cut short only to give every thread two.
  const Index chunk = std::clamp(ceil_div(span, 2 * thread_count()), kGrain / 2, 4 * kGrain);
  parallel_for(tiles, ceil_div(chunk, ceil_div(span, tiles)), [&](Index begin, Index end) {
    Machine machine(plan);
    const StreamingWriter writer(plan.written_bytes);
    for (Index tile = begin; tile < end; ++tile) use(machine, writer, tile);
  });
}

void run_by_lines(const Program& program) {
  const Index lines = program.tiling.lines;
  const Index line = program.tiling.longest_span / lines;
  const Index at_once = std::clamp<Index>(kTileElements / line, 1, lines);
  for_each_tile(Machine::Plan(program, at_once), ceil_div(lines, at_once),
                [&](Machine& machine, const StreamingWriter& writer, Index tile) {
                  const Index first = tile * at_once;
                  machine.run({first, std::min(at_once, lines - first), 0}, writer);
                });
}

/// A closing fold, and the results of its stacks.
struct ClosingFold {
  const Program::Step& step;
  Fold fold;
  Buffer room;
  Strided partials;
};

void run_by_stacks(const Program& program, AroundAxis layout) {
  const Stacks cut(layout);
  const Index strip = cut.has_strips() ? kBlock : cut.width;
  const Index strips = ceil_div(cut.width, strip);
  const Machine::Plan plan(program, cut.height * strip);
  std::vector<ClosingFold> folds;
  for (const Program::Step& step : program.steps) {
    if (plan.runs(&step - program.steps.data())) continue;
    const Index size = step.result.size * cut.stacks;
    const Buffer room = Buffer::allocate(cut.stacks > 1 ? size : 0, item_bytes(step.result.dtype));
    folds.push_back({step, std::get<work::FoldRows>(*step.work).fold, room,
                     cut.stacks > 1 ? Strided{room.data(), step.result.dtype, size} : step.result});
  }
  const auto run_tile = [&](Machine& machine, const StreamingWriter& writer, Index tile) {
    const Index stack = tile / strips;
    const Index column = tile % strips * strip;
    const Index columns = std::min(strip, cut.width - column);
    const Index first = cut.first_element(stack) + column;
    const Index rows = cut.rows_in(stack);
    if (!cut.has_strips()) machine.run({first, rows * columns, 0}, writer);
    for (Index row = 0; cut.has_strips() && row < rows; ++row)
      machine.run({first + (row * cut.width), columns, row * strip}, writer);
    for (const auto& [step, fold, room, partials] : folds) {
      const Program::Operand& x = step.operands[0];
      fold_loops(fold, partials.dtype)
          .blocks(partials.at((stack * cut.width) + column),
                  x.step ? machine.tile_of(*x.step) : x.elements.at(first), 1,
                  {rows, columns, x.step ? strip : cut.width});
    }
  };
  for_each_tile(plan, layout.outer * cut.stacks * strips, run_tile);
  for (const auto& [step, fold, room, partials] : folds) {
    if (cut.stacks == 1) continue;
    backend::fold(of_partials(fold), partials, {layout.outer, cut.stacks, cut.width}, step.result);
  }
}

void run_alone(const Program::Step& step) {
  std::vector<Strided> operands;
  operands.reserve(step.operands.size());
  for (const Program::Operand& x : step.operands) operands.push_back(x.elements);
  if (const auto* apply = std::get_if<work::Apply>(step.work))
    return backend::elementwise(apply->op, operands, step.result);
  if (is_elementwise(*step.work)) return backend::copy(operands[0], step.result);
  run_on_part(*step.work, operands[0], step.result, 0);
}

}  // namespace

bool Tiling::try_add(const Work& work, Index size, Index lines_of_readers) {
  const Index span = span_of(work, size);
  Tiling joined = *this;
  Index own_lines = size;
  if (const auto* scan = std::get_if<work::ScanRows>(&work)) own_lines = scan->layout.outer;
  if (const auto* fold = std::get_if<work::FoldRows>(&work)) {
    own_lines = fold->layout.outer;
    if (span / own_lines > kLongestLine) {
      if (lines_of_readers != 0 || closing.value_or(fold->layout) != fold->layout) return false;
      joined.closing = fold->layout;
      own_lines = span;
    }
  }
  joined.lines = std::gcd(lines, std::gcd(own_lines, lines_of_readers));
  joined.longest_span = std::max(longest_span, span);
  const Index line = joined.longest_span / joined.lines;
  if (lines != 0 && line > (joined.closing ? 1 : kLongestLine)) return false;
  *this = joined;
  return true;
}

void backend::run(const Program& program) {
  if (program.steps.size() == 1) return run_alone(program.steps[0]);
  if (program.tiling.closing) return run_by_stacks(program, *program.tiling.closing);
  run_by_lines(program);
}

}  // namespace sparsor::detail
