// Each line marked "lost" must draw a warning, and no other may.
#include <sparsor/sparsor.hpp>

namespace sparsor {

void write_to_temporaries(Tensor& u, const Tensor& v, SparseTensor& s, const SparseTensor& t) {
  slice(u, 0, {1, 3}) = v;                            // lost
  diagonal(s) = zeros({2});                           // lost
  slice(u, 0, {1, 3}).mutable_data<double>()[0] = 7;  // lost
  select(s, 0, 1) = t;                                // lost
  s.fill() = 1;                                       // lost

  u = v;
  (u = {1.0, 2.0}).mutable_data<double>()[0] = 7;
  std::tie(s, u) = std::tuple(t, v);
  std::vector<Tensor> list{u, v};
  list.erase(list.begin());
  std::swap(list[0], u);
}

}  // namespace sparsor
