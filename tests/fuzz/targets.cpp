// A libFuzzer target for each parser; SPARSOR_FUZZ_TARGET chooses one. Any input must either give a
// sound tensor or throw the error that the parser promises.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <map>

#include <fuzzer/FuzzedDataProvider.h>

#include <sparsor/sparsor.hpp>

#include "../support/numpy_bytes.hpp"

namespace sparsor::test {
namespace {

void require_sound(const Tensor& x) { any(x); }

void require_sound(const SparseTensor& x) {
  const SparseTensor rebuilt(x.indices(), x.values(), x.shape());
  if (!allclose(rebuilt.indices(), x.indices(), 0, 0)) std::abort();
}

std::string file_of(const std::string& content) {
  static const std::string path = "/proc/self/fd/" + std::to_string(memfd_create("input", 0));
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

void load_bytes(const std::string& content, const ReadOptions& options = {}) {
  try {
    std::visit([](const auto& x) { require_sound(x); }, load(file_of(content), options));
  } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

ReadOptions options_from(FuzzedDataProvider& input) {
  ReadOptions options;
  const auto bits = input.ConsumeIntegral<std::uint8_t>();
  if ((bits & 1) != 0) options.index_base = (bits >> 1) & 1;
  if ((bits & 12) == 4) options.shape = Shape{3, 9};
  if ((bits & 16) != 0) options.dtype = DType::complex64;
  options.has_values = (bits & 96) != 96;
  const auto columns = input.ConsumeIntegral<std::uint8_t>();
  options.square = (columns & 7) == 7;
  if ((columns & 24) == 8) options.index_columns = {2, 0};
  if ((columns & 96) == 32 && options.has_values) options.value_column = 1;
  return options;
}

void fuzz_mtx(FuzzedDataProvider& input) {
  const ReadOptions options = options_from(input);
  std::string banner = "%%MatrixMarket";
  if (input.ConsumeBool()) {
    banner += input.PickValueInArray({" matrix", " vector", " tensor"});
    banner += input.PickValueInArray({" coordinate", " array"});
    banner += input.PickValueInArray({" real", " integer", " complex", " pattern"});
    banner +=
        input.PickValueInArray({" general\n", " symmetric\n", " skew-symmetric\n", " hermitian\n"});
  }
  load_bytes(banner + input.ConsumeRemainingBytesAsString(), options);
}

void fuzz_tns(FuzzedDataProvider& input) {
  const ReadOptions options = options_from(input);
  const std::string opening =
      input.PickValueInArray({"", "sptensor\n", "# sparsor shape: ", "# sparsor entries: "});
  load_bytes(opening + input.ConsumeRemainingBytesAsString(), options);
}

void fuzz_grid(FuzzedDataProvider& input) {
  GridOptions options{input.ConsumeBool() ? DType::float64 : DType::int32};
  if (input.ConsumeBool())
    options.columns = input.ConsumeBool() ? Columns{2, 0} : Columns{"b", "a"};
  if (input.ConsumeBool()) options.missing = options.dtype == DType::float64 ? 0.5 : -1;
  try {
    require_sound(loadtxt(file_of(input.ConsumeRemainingBytesAsString()), options));
  } catch (const IoError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer
  }
}

void fuzz_npy(FuzzedDataProvider& input) {
  const int form = input.ConsumeIntegralInRange(0, 3);
  const std::string first = input.ConsumeRandomLengthString(99);
  const std::string second = input.ConsumeRandomLengthString(99);
  if (form == 0) return load_bytes("\x93NUMPY" + first + second);
  if (form == 1) return load_bytes(npy_with_header(first, second, 2));
  load_bytes(npy(first, '(' + second + ')', input.ConsumeRemainingBytesAsString(), form == 2));
}

/// Random bytes would never pass the archive's checksums, so its members are made up instead.
void fuzz_npz(FuzzedDataProvider& input) {
  Members members;
  if (input.ConsumeBool()) {
    members.emplace_back(
        "format", npy("|S3", "()", input.PickValueInArray({"coo", "csr", "csc", "bsr", "dia"})));
  }
  for (const char* name : {"shape", "data", "coords", "row", "col", "indptr", "indices",
                           "fill_value", "offsets", "compressed_axes"}) {
    if (input.ConsumeBool()) continue;
    const int rows = input.ConsumeIntegralInRange(0, 3);
    const int length = input.ConsumeIntegralInRange(0, 5);
    const int depth = input.ConsumeIntegralInRange(0, 2);
    std::vector<Index> values(std::max(rows, 1) * length * std::max(depth, 1));
    for (Index& value : values) {
      value = input.ConsumeBool() ? input.ConsumeIntegral<Index>()
                                  : input.ConsumeIntegralInRange(-1, 4);
    }
    const std::string shape = '(' + (rows > 0 ? std::to_string(rows) + ',' : "") +
                              std::to_string(length) + ',' +
                              (depth > 0 ? std::to_string(depth) : "") + ')';
    members.emplace_back(
        name, npy(input.PickValueInArray({"<i8", "<f8", "<c8"}), shape, bytes_of(values)));
  }
  load_bytes(npz(members, input.ConsumeBool()));
}

void fuzz_einsum(FuzzedDataProvider& input) {
  std::vector<Tensor> dense;
  std::vector<SparseTensor> sparse;
  for (int count = input.ConsumeIntegralInRange(0, 3); count > 0; --count) {
    std::vector<Index> shape(input.ConsumeIntegralInRange(0, 3));
    for (Index& extent : shape) extent = input.ConsumeIntegralInRange(0, 3);
    dense.push_back(round(random_normal(shape, count)));
    sparse.push_back(to_sparse(dense.back()));
  }
  const std::string subscripts = input.ConsumeRemainingBytesAsString();
  Tensor want;
  try {
    want = einsum(subscripts, dense);
  } catch (const ValueError&) {
    return;
  } catch (const ShapeError&) {
    return;
  }
  if (!allclose(to_dense(sparse_einsum(subscripts, sparse)), want)) std::abort();
}

}  // namespace
}  // namespace sparsor::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace sparsor::test;
  static const auto target = [] {
    const std::map<std::string, void (*)(FuzzedDataProvider&)> targets{
        {"mtx", fuzz_mtx}, {"tns", fuzz_tns}, {"grid", fuzz_grid},
        {"npy", fuzz_npy}, {"npz", fuzz_npz}, {"einsum", fuzz_einsum}};
    const char* name = std::getenv("SPARSOR_FUZZ_TARGET");
    return targets.at(name != nullptr ? name : "mtx");
  }();
  FuzzedDataProvider input(data, size);
  target(input);
  return 0;
}
