#include "einsum/summation.hpp"

#include <algorithm>

#include <sparsor/factories.hpp>
#include <sparsor/reductions.hpp>
#include <sparsor/unary.hpp>

#include "core/fail.hpp"
#include "dense/record.hpp"
#include "dense/views.hpp"
#include "einsum/dense.hpp"
#include "einsum/planner.hpp"
#include "einsum/sparse.hpp"
#include "sparse/access.hpp"
#include "sparse/rearrange.hpp"
#include "sparse/slicing.hpp"

namespace sparsor::detail {
namespace {

using Operands = std::span<const AnyOperand>;

const Shape& shape_of(const AnyOperand& operand) {
  return std::visit([](const auto& x) -> const Shape& { return x.shape(); }, operand);
}

const Tensor& values_of(const AnyOperand& operand) {
  const auto* sparse = std::get_if<SparseTensor>(&operand);
  return sparse != nullptr ? sparse->values() : std::get<Tensor>(operand);
}

Subscripts subscripts_for(std::optional<std::string_view> text, Operands operands) {
  if (!text) return matmul_subscripts(shape_of(operands[0]), shape_of(operands[1]));
  std::vector<Shape> shapes(operands.size());
  std::ranges::transform(operands, shapes.begin(), shape_of);
  return parse_subscripts(*text, shapes);
}

/// The diagonal of the operand's repeated labels, without the axes along which it does not vary.
template <AnyTensor T>
Labelled<T> term_of(T x, Labels labels, const Subscripts& subscripts) {
  if (set_of(labels).count() < labels.size()) {
    LabelSet seen;
    const Labels distinct =
        axes_where(labels, [&](int label) { return !seen[label] && seen.set(label).any(); });
    x = on_diagonal(x, axes_of(labels, distinct));
    labels = distinct;
  } else if constexpr (std::same_as<T, Tensor>) {
    if (!x.is_contiguous()) x = unrepeated(x);
  }
  if (std::ranges::count(x.shape(), 1) == 0) return {std::move(x), std::move(labels)};
  int axis = 0;
  const Labels kept = axes_where(labels, [&](int) { return x.shape()[axis++] != 1; });
  return {reshaped(x, subscripts.shape_of(kept)), kept};
}

/// Degrees take a pass over a new pattern, and matter only to the order of several products.
Survey survey_for(Operands operands) {
  const auto is_sparse = [](const AnyOperand& x) {
    return std::holds_alternative<SparseTensor>(x);
  };
  return operands.size() > 2 && std::ranges::count_if(operands, is_sparse) > 1
             ? Survey::degrees
             : Survey::count_alone;
}

/// A label along which every operand only repeats gets a term of ones.
std::vector<Term> terms_of(Operands operands, const Summation& summation) {
  const Subscripts& subscripts = summation.subscripts;
  std::vector<Term> terms;
  terms.reserve(2 * operands.size());
  LabelSet named;
  LabelSet kept;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (const auto* x = std::get_if<SparseTensor>(&operands[k])) {
      terms.emplace_back(term_of(is_zero(x->fill()) ? *x : make_sparse(pattern_of(*x), x->values()),
                                 subscripts.inputs[k], subscripts));
    } else {
      terms.emplace_back(term_of(std::get<Tensor>(operands[k]), subscripts.inputs[k], subscripts));
    }
    named |= set_of(subscripts.inputs[k]);
    kept |= std::visit([](const auto& term) { return set_of(term.labels); }, terms.back());
  }
  for (const int label : listed(named & ~kept)) {
    const Index extent = subscripts.extents[label];
    if (extent > 1)
      terms.emplace_back(DenseTerm{broadcasted(filled(summation.call, {}, 1, summation.dtype,
                                                      values_of(operands[0]).device()),
                                               {extent}),
                                   {label}});
  }
  if (survey_for(operands) == Survey::degrees) drop_unmet_entries(terms);
  return terms;
}

/// The labels of each connected group of the sparse terms, without one of them.
std::vector<LabelSet> linked_labels(const std::vector<Term>& terms, const Term& left_out) {
  std::vector<LabelSet> groups;
  for (const Term& term : terms) {
    const auto* sparse = std::get_if<SparseTerm>(&term);
    if (sparse == nullptr || &term == &left_out) continue;
    LabelSet linked = set_of(sparse->labels);
    const auto is_linked = [&](const LabelSet& group) { return (group & linked).any(); };
    for (const LabelSet& group : groups) linked |= is_linked(group) ? group : LabelSet();
    std::erase_if(groups, is_linked);
    groups.push_back(linked);
  }
  return groups;
}

Plan plan_for(const std::vector<Term>& terms, Survey survey, PlanGoal goal,
              const Subscripts& subscripts) {
  const FloatModeScope default_mode;
  std::vector<Estimate> estimates;
  estimates.reserve(terms.size());
  for (const Term& term : terms) {
    const auto* sparse = std::get_if<SparseTerm>(&term);
    estimates.push_back(sparse != nullptr
                            ? sparse_estimate(*sparse, survey, linked_labels(terms, term))
                            : dense_estimate(set_of(std::get<DenseTerm>(term).labels), subscripts));
  }
  return plan_summation(std::move(estimates), goal, subscripts);
}

Term take_step(const PlannedStep& step, std::vector<Term>& terms, const Summation& summation) {
  const auto& [inputs, needed, gives_sparse] = step;
  const auto dense = [&, &at = inputs](int k) {
    return std::get<DenseTerm>(std::move(terms[at[k]]));
  };
  const auto sparse = [&, &at = inputs](int k) {
    return std::get<SparseTerm>(std::move(terms[at[k]]));
  };
  if (std::holds_alternative<DenseTerm>(terms[inputs[0]])) {
    for (const int input : inputs) {
      Tensor& x = std::get<DenseTerm>(terms[input]).tensor;
      if (x.dtype() != summation.dtype) x = astype(x, summation.dtype);
    }
    return inputs.size() == 1 ? summed(dense(0), needed)
                              : contract_pair(dense(0), dense(1), needed, summation.subscripts);
  }
  if (inputs.size() > 1 && std::holds_alternative<SparseTerm>(terms[inputs[1]])) {
    if (inputs.size() == 2) return contract_pair(sparse(0), sparse(1), needed, summation);
    return std::holds_alternative<DenseTerm>(terms[inputs[2]])
               ? contract_through_dense(sparse(0), sparse(1), dense(2), needed, summation)
               : contract_masked(sparse(0), sparse(1), sparse(2), needed, summation);
  }
  std::vector<DenseTerm> factors;
  for (int k = 1; k < std::ssize(inputs); ++k) factors.push_back(dense(k));
  if (gives_sparse) return contract_to_sparse(sparse(0), factors, needed, summation);
  return contract_to_dense(sparse(0), factors, needed, summation);
}

AnyOperand run(const Plan& plan, std::vector<Term> terms, const Summation& summation) {
  if (plan.needs_host) {
    fail<DeviceError>(summation.call,
                      "a product of two sparse tensors needs them on the cpu, not on cuda; call "
                      "to_device(x, Device::cpu) first");
  }
  const Subscripts& subscripts = summation.subscripts;
  const bool has_order = terms.size() > 2;
  const bool is_on_host =
      std::visit([](const auto& term) { return term.tensor.device(); }, terms[0]) == Device::cpu;
  try {
    for (const PlannedStep& step : plan.steps) terms.push_back(take_step(step, terms, summation));
  } catch (const LimitError& error) {
    // A step names its own call and its flattened shape. If the result is at fault, name that.
    if (is_on_host && !plan.steps.back().gives_sparse) {
      const Shape shape = subscripts.shape_of(subscripts.output);
      require_room(summation.call, shape, element_count(summation.call, shape), summation.dtype);
    }
    if (!has_order) throw;
    fail<LimitError>(summation.call, "the product of some operands is too large (", error.what(),
                     "); if you know a better order, take it in several calls");
  }
  if (auto* dense = std::get_if<DenseTerm>(&terms.back()))
    return contiguous(aligned(std::move(*dense), subscripts.output, subscripts));
  const auto& [x, labels] = std::get<SparseTerm>(terms.back());
  const AxisList order = axes_of(among(subscripts.output, set_of(labels)), labels);
  return reshaped(permuted(x, order), subscripts.shape_of(subscripts.output));
}

struct Prepared {
  Subscripts subscripts;
  /// Absent if an extent is 0.
  std::optional<Plan> plan{};
};
struct SharedPrepared {
  std::shared_ptr<const Prepared> prepared;
  static std::vector<IndexArray> arrays() { return {}; }
};

/// All that a plan depends on.
std::vector<int> plan_key(std::optional<std::string_view> text, Operands operands,
                          bool gives_sparse) {
  std::vector<int> key;
  key.reserve(64);
  const auto add = [&](Index number) {
    key.push_back(static_cast<int>(number));
    key.push_back(static_cast<int>(number >> 32));
  };
  for (const AnyOperand& operand : operands) {
    const auto* sparse = std::get_if<SparseTensor>(&operand);
    if (sparse != nullptr) {
      add(survey_for(operands) == Survey::degrees ? pattern_of(*sparse)->serial() : sparse->nnz());
    } else {
      const Tensor& x = std::get<Tensor>(operand);
      add(x.is_contiguous() ? -1 : -2);
      if (!x.is_contiguous()) std::ranges::for_each(unrepeated_shape(x), add);
    }
    std::ranges::for_each(shape_of(operand), add);
    add(-3);
  }
  add((gives_sparse ? -4 : -6) - (text ? 1 : 0));
  key.push_back(static_cast<int>(values_of(operands[0]).device()));
  if (text) key.insert(key.end(), text->begin(), text->end());
  return key;
}

const PlanCache& cached_plans() {
  // Never destroyed, since the destructor of a global object may still need it.
  static const PlanCache& plans = *new PlanCache;
  return plans;
}

}  // namespace

AnyOperand contract(std::string_view call, std::optional<std::string_view> text, Operands operands,
                    bool gives_sparse) {
  DType dtype = DType::boolean;
  Placement placement(call);
  for (const AnyOperand& operand : operands) {
    dtype = promote(dtype, values_of(operand).dtype());
    std::visit([&](const auto& x) { placement.add(x); }, operand);
  }
  const Device device = placement.device();
  if (std::ranges::any_of(operands,
                          [&](const AnyOperand& x) { return values_of(x).device() != device; })) {
    std::vector<AnyOperand> there;
    for (const AnyOperand& operand : operands)
      std::visit([&](const auto& x) { there.emplace_back(to_device(x, device)); }, operand);
    return contract(call, text, there, gives_sparse);
  }
  const bool is_on_device = device != Device::cpu;
  std::vector<Term> terms;
  const auto prepare = [&] {
    Prepared made{subscripts_for(text, operands)};
    if (std::ranges::count(made.subscripts.extents, 0) == 0) {
      terms = terms_of(operands, {call, made.subscripts, compute_dtype(dtype)});
      made.plan = plan_for(terms, survey_for(operands), {gives_sparse, !gives_sparse, is_on_device},
                           made.subscripts);
    }
    return SharedPrepared{std::make_shared<const Prepared>(std::move(made))};
  };
  const std::shared_ptr<const Prepared> prepared =
      cached_plans()
          .cached<SharedPrepared>(plan_key(text, operands, gives_sparse), prepare)
          .prepared;
  for (const AnyOperand& operand : operands) {
    if (const auto* x = std::get_if<SparseTensor>(&operand)) require_zero_fill(call, *x);
  }
  const auto& [subscripts, plan] = *prepared;
  if (!plan) {
    const Shape shape = subscripts.shape_of(subscripts.output);
    return gives_sparse ? AnyOperand(to_device(sparse_zeros(shape, dtype), device))
                        : filled(call, shape, 0, dtype, device);
  }

  const Summation summation{call, subscripts, compute_dtype(dtype)};
  AnyOperand result =
      run(*plan, terms.empty() ? terms_of(operands, summation) : std::move(terms), summation);
  if (auto* sparse = std::get_if<SparseTensor>(&result))
    return sparse->dtype() == dtype ? result : astype(std::move(*sparse), dtype);
  // An unstored zero gives zero even against an infinity, but not once it is spelled out.
  if (plan->spells_out_zeros && any(isnan(untraced(std::get<Tensor>(result)))).item<bool>()) {
    terms = terms_of(operands, summation);
    const Plan exact =
        plan_for(terms, survey_for(operands), {false, false, is_on_device}, subscripts);
    result = run(exact, std::move(terms), summation);
  }
  Tensor& dense = std::get<Tensor>(result);
  if (dense.dtype() != dtype) dense = astype(dense, dtype);
  return gives_sparse ? all_stored(dense) : std::move(result);
}

}  // namespace sparsor::detail
