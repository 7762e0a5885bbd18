#include "einsum_cases.hpp"

#include <map>

namespace sparsor::test {
namespace {

std::vector<std::string> input_terms(const std::string& subscripts) {
  std::vector<std::string> terms;
  std::istringstream inputs(subscripts.substr(0, subscripts.find("->")) + ',');
  for (std::string term; std::getline(inputs, term, ',');) terms.push_back(term);
  return terms;
}

}  // namespace

std::vector<EinsumCase> einsum_cases(Rng& rng, Index most_extent) {
  std::vector<EinsumCase> cases;
  for (const std::string subscripts :
       {"ij,jk->ik",       "ij,kj->ki",     "ij,j->i",     "i,ij->j",        "ijk,jr,kr->ir",
        "ijk,ir,jr->kr",   "ijk,ir,kr->rj", "ijk,kr->ijr", "ijk,jr->irk",    "ij,ik,jk->ij",
        "bij,bjk->bik",    "ijk,jkl->il",   "ij,ij->",     "ij,ij->ji",      "ii->i",
        "iji->j",          "ijk->kj",       "ij->",        "i,j->ij",        "i,j->i",
        ",i->i",           "ij,jk,kl->il",  "ij,jk,ki->",  "ijk,jr,ks->irs", "ij,ikb,jkb->ijb",
        "ij,ik,kl,jl->ij", "ij,ik,jl->kl",  "iij,jk->ki",  "ij,k,k->ij"}) {
    std::map<char, Index> extents;
    EinsumCase item{subscripts, {}};
    for (const std::string& term : input_terms(subscripts)) {
      std::vector<Index> shape;
      shape.reserve(term.size());
      for (const char label : term) {
        shape.push_back(extents.try_emplace(label, 1 + below(rng, most_extent)).first->second);
      }
      item.shapes.emplace_back(shape);
    }
    cases.push_back(item);
  }
  return cases;
}

Tensor einsum_serially(const std::string& subscripts, const std::vector<Tensor>& operands,
                       DType result) {
  const std::vector<std::string> terms = input_terms(subscripts);
  std::string labels = subscripts.substr(subscripts.find("->") + 2);
  const auto output_rank = std::ssize(labels);
  std::vector<Index> extents(output_rank);
  for (std::size_t k = 0; k < terms.size(); ++k) {
    for (int axis = 0; axis < operands[k].rank(); ++axis) {
      if (labels.find(terms[k][axis]) == std::string::npos) labels += terms[k][axis];
      extents.resize(labels.size());
      Index& extent = extents[labels.find(terms[k][axis])];
      extent = std::max(extent, operands[k].shape()[axis]);
    }
  }
  const std::vector<Lookup> lookups(operands.begin(), operands.end());
  const Shape summed = std::vector(extents.begin() + output_rank, extents.end());
  return tabulate(std::vector(extents.begin(), extents.begin() + output_rank), result,
                  [&](std::vector<Index> at) {
                    Exact total = 0;
                    for_each_coordinate(summed, [&](const std::vector<Index>& rest) {
                      at.resize(output_rank);
                      at.insert(at.end(), rest.begin(), rest.end());
                      Exact product = 1;
                      for (std::size_t k = 0; k < terms.size(); ++k) {
                        std::vector<Index> own;
                        for (const char label : terms[k]) own.push_back(at[labels.find(label)]);
                        product *= lookups[k](own);
                      }
                      total += product;
                    });
                    return total;
                  });
}

Check is_contraction(const Tensor& got, const std::string& subscripts,
                     const std::vector<Tensor>& operands) {
  const double roundings = got.dtype() == DType::float16 ? 1 : 64;
  return near(got, einsum_serially(subscripts, operands, got.dtype()),
              roundings * epsilon_of(got.dtype()), 1);
}

}  // namespace sparsor::test
