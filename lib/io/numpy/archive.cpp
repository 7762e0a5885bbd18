#include "io/numpy/archive.hpp"

#include <zip.h>

#include <algorithm>

#include "io/input_file.hpp"

namespace sparsor::detail {
namespace {

std::unique_ptr<zip, void (*)(zip*)> open_zip(const std::string& name) {
  std::error_code missing;
  if (std::filesystem::is_other(name, missing)) {
    fail<IoError>(name,
                  "an archive cannot be read from a pipe, since its index is at its end; save it "
                  "to a file first");
  }
  int code = 0;
  std::unique_ptr<zip, void (*)(zip*)> archive(zip_open(name.c_str(), ZIP_RDONLY, &code),
                                               &zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
#ifdef ZIP_ER_TRUNCATED_ZIP  // newer versions tell this case apart
  if (code == ZIP_ER_TRUNCATED_ZIP) code = ZIP_ER_NOZIP;
#endif
  if (code == ZIP_ER_NOZIP && starts_archive(InputFile(name, {}).head()))
    fail<IoError>(name, "the archive is cut short: it has no index at its end");
  fail<IoError>(name, "cannot open as an archive: ", cause,
                code == ZIP_ER_NOZIP ? "; load reads the other formats" : "");
}

}  // namespace

Archive::Archive(const std::filesystem::path& path, std::function<void(double)> progress)
    : name_(path.string()), progress_(std::move(progress)), zip_(open_zip(name_)) {
  std::error_code unknown;
  stored_bytes_ = static_cast<double>(std::filesystem::file_size(path, unknown));
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) {
      fail<IoError>(name_, zip_strerror(zip_.get()));
    }
    std::string_view member = entry.name;
    if (member.ends_with('/')) continue;  // a folder
    if (member.ends_with(kMemberSuffix)) member.remove_suffix(kMemberSuffix.size());
    if (!members_.emplace(member, index).second) {
      fail<IoError>(name_, "two members are named ", excerpt(member));
    }
    total_bytes_ += static_cast<double>(entry.size);
  }
  if (total_bytes_ > stored_bytes_ * kBestDeflateRatio) {
    fail<IoError>(name_, "the members claim ", total_bytes_, " bytes, past the limit of ",
                  kBestDeflateRatio, " times the file's size");
  }
}

std::string Archive::listing() const {
  constexpr std::size_t kMostShown = 200;
  std::string names;
  for (auto member = members_.begin(); member != members_.end() && names.size() <= kMostShown;
       ++member)
    names += (names.empty() ? "" : ", ") + member->first;
  return excerpt(names, kMostShown);
}

void Archive::require_arrays() {
  const auto is_array = [&](const auto& member) {
    std::string head(kNpyMagic.size(), ' ');
    open(member.first,
         [&](const ByteSource& source) { source.read(head.data(), std::ssize(head)); });
    return head == kNpyMagic;
  };
  if (!members_.empty() && std::ranges::none_of(members_, is_array))
    fail<IoError>(name_, "this zip file holds no NumPy arrays, but ", listing(),
                  "; unzip it, or save its numbers with NumPy");
}

void Archive::open(const std::string& member, FunctionRef<void(const ByteSource&)> use) {
  if (!has(member))
    fail<IoError>(name_, "the member ", excerpt(member), " is missing from ", listing());
  const std::string name = text(name_, ", member ", excerpt(member));
  zip_stat_t entry;
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(zip_.get(), members_[member], 0), &zip_fclose);
  if (file == nullptr || zip_stat_index(zip_.get(), members_[member], 0, &entry) != 0) {
    fail<IoError>(name, "cannot read: ", zip_strerror(zip_.get()));
  }
  const auto read = [&](void* out, Index count) {
    const Index got = zip_fread(file.get(), out, count);
    if (got < 0) fail<IoError>(name, "cannot read: ", zip_file_strerror(file.get()));
    bytes_read_ += static_cast<double>(got);
    if (progress_) progress_(std::min(bytes_read_ / (total_bytes_ + 1), 0.99));
    return got;
  };
  use({name,
       std::min(static_cast<double>(entry.size),
                entry.comp_method == ZIP_CM_STORE ? stored_bytes_ : total_bytes_),
       read});
}

Tensor Archive::array(const std::string& member) {
  Tensor x;
  open(member, [&](const ByteSource& source) { x = read_npy(source); });
  return x;
}

std::string Archive::word(const std::string& member) {
  std::string found;
  open(member, [&](const ByteSource& source) { found = read_npy_word(source); });
  return found;
}

}  // namespace sparsor::detail
