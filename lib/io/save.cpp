// Chooses a writer by the file's extension.
#include <sparsor/convert.hpp>
#include <sparsor/structure.hpp>

#include "core/memory/limit.hpp"
#include "dense/device.hpp"
#include "dense/record.hpp"
#include "io/formats.hpp"
#include "sparse/access.hpp"

namespace sparsor {

using namespace detail;

namespace {

void write_npy(OutputFile& file, const Tensor& x) {
  const Tensor packed = contiguous(x);
  file.write(npy_header(packed));
  file.write({elements<char>(packed), static_cast<std::size_t>(x.size() * item_bytes(x.dtype()))});
}

void write_npy(OutputFile& file, const SparseTensor& x) { write_npy(file, to_dense(x)); }

/// A format that lists a sparse tensor's entries as text.
struct EntryFormat {
  void (*write_header)(OutputFile&, const EntrySummary&);
  void (*write_entries)(OutputFile&, const SparseTensor&);
};
constexpr EntryFormat kMatrixMarket{write_matrix_market_header, write_matrix_market_entries};
constexpr EntryFormat kTns{write_tns_header, write_tns_entries};

void write_as(const EntryFormat& format, OutputFile& file, const SparseTensor& x) {
  require_zero_fill("save", x);
  format.write_header(file, {x.shape(), x.dtype(), x.nnz(), slice(untraced(x.values()), 0, {-1})});
  format.write_entries(file, x);
}

void write_mtx(OutputFile& file, const SparseTensor& x) { write_as(kMatrixMarket, file, x); }
void write_mtx(OutputFile& file, const Tensor& x) { write_matrix_market(file, x); }
void write_tns(OutputFile& file, const SparseTensor& x) { write_as(kTns, file, x); }
void write_tns(OutputFile& file, const Tensor& x) { write_tns(file, to_sparse(x)); }

enum class Format { none, matrix_market, tns, npy, npz };

Format format_named_by(const std::filesystem::path& path) {
  const std::string extension = format_extension(path);
  if (names_matrix_market(extension)) return Format::matrix_market;
  if (extension == ".tns") return Format::tns;
  if (extension == ".npy") return Format::npy;
  return extension_of(path) == ".npz" ? Format::npz : Format::none;
}

template <AnyTensor T>
auto writer_for(const std::filesystem::path& path) -> void (*)(OutputFile&, const T&) {
  switch (format_named_by(path)) {
    case Format::matrix_market: return write_mtx;
    case Format::tns: return write_tns;
    case Format::npy: return write_npy;
    case Format::npz: return write_npz;
    case Format::none: break;
  }
  fail<IoError>(path.string(),
                "the extension names no format; use .npz, or .mtx, .tns or .npy with or without "
                ".gz; savetxt writes a CSV file");
}

template <AnyTensor T>
void save_any(const std::filesystem::path& path, const T& x) {
  const auto write = writer_for<T>(path);
  OutputFile file(path);
  reporting_exhaustion("save", [&] { write(file, to_device(x, Device::cpu)); });
  file.commit();
}

template <AnyTensor T>
void save_grid(const std::filesystem::path& path, const T& x,
               const std::vector<std::string>& names) {
  if (format_named_by(path) != Format::none)
    fail<IoError>(path.string(),
                  "the extension names a format of save, and savetxt writes a plain grid");
  OutputFile file(path);
  reporting_exhaustion("savetxt", [&] {
    write_grid(file, to_device(x, Device::cpu), names, format_extension(path));
  });
  file.commit();
}

}  // namespace

void detail::save_in_pieces(const std::filesystem::path& path, const EntrySummary& summary,
                            const std::function<std::optional<SparseTensor>()>& next_piece) {
  const Format named = format_named_by(path);
  if (named != Format::matrix_market && named != Format::tns)
    fail<IoError>(path.string(),
                  "a sharded tensor is saved as .mtx or .tns; for another format, gather it");
  const EntryFormat& format = named == Format::tns ? kTns : kMatrixMarket;
  OutputFile file(path);
  format.write_header(file, summary);
  while (const std::optional<SparseTensor> piece = next_piece()) format.write_entries(file, *piece);
  file.commit();
}

void save(const std::filesystem::path& path, const Tensor& x) { save_any(path, x); }

void save(const std::filesystem::path& path, const SparseTensor& x) { save_any(path, x); }

void savetxt(const std::filesystem::path& path, const Tensor& x,
             const std::vector<std::string>& names) {
  save_grid(path, x, names);
}

void savetxt(const std::filesystem::path& path, const SparseTensor& x,
             const std::vector<std::string>& names) {
  save_grid(path, x, names);
}

void save_arrays(const std::filesystem::path& npz, const std::map<std::string, Tensor>& arrays) {
  std::vector<Member> members;
  members.reserve(arrays.size());
  for (const auto& [name, x] : arrays) members.emplace_back(name, to_device(x, Device::cpu));
  OutputFile file(npz);
  write_archive(file, members);
  file.commit();
}

}  // namespace sparsor
