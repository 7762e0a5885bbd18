#include "io/archive.hpp"

#include <zip.h>

#include <algorithm>

#include <sparsor/convert.hpp>

#include "dense/record.hpp"
#include "io/input_file.hpp"

namespace sparsor::detail {
namespace {

constexpr std::string_view kSuffix = ".npy";

std::unique_ptr<zip, void (*)(zip*)> open_zip(const std::string& name, const char* path,
                                              int flags) {
  int code = 0;
  std::unique_ptr<zip, void (*)(zip*)> archive(zip_open(path, flags, &code), &zip_discard);
  if (archive != nullptr) return archive;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string cause = zip_error_strerror(&error);
  zip_error_fini(&error);
  fail<IoError>(name, "cannot open as an archive: ", cause);
}

bool add_member(zip* archive, const Member& member) {
  const std::array<zip_buffer_fragment_t, 2> parts{{
      {reinterpret_cast<zip_uint8_t*>(const_cast<char*>(member.header.data())),
       member.header.size()},
      {reinterpret_cast<zip_uint8_t*>(bytes(member.data)),
       static_cast<zip_uint64_t>(member.data.size() * item_bytes(member.data.dtype()))},
  }};
  zip_source_t* source =
      zip_source_buffer_fragment(archive, parts.data(), member.data.size() > 0 ? 2 : 1, 0);
  const zip_int64_t index =
      zip_file_add(archive, text(member.name, kSuffix).c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

}  // namespace

Archive::Archive(const std::filesystem::path& path, std::function<void(double)> progress)
    : name_(path.string()),
      progress_(std::move(progress)),
      zip_(open_zip(name_, path.c_str(), ZIP_RDONLY)) {
  std::error_code unknown;
  stored_bytes_ = static_cast<double>(std::filesystem::file_size(path, unknown));
  for (zip_int64_t index = 0; index < zip_get_num_entries(zip_.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(zip_.get(), index, 0, &entry) != 0) {
      fail<IoError>(name_, zip_strerror(zip_.get()));
    }
    std::string_view member = entry.name;
    if (member.ends_with('/')) continue;  // a folder
    if (member.ends_with(kSuffix)) member.remove_suffix(kSuffix.size());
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

void Archive::open(const std::string& member, FunctionRef<void(const ByteSource&)> use) {
  if (!has(member)) fail<IoError>(name_, "the member ", excerpt(member), " is missing");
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

Member::Member(std::string member_name, const Tensor& x)
    : name(std::move(member_name)), header(npy_header(x)), data(contiguous(untraced(x))) {}

Member::Member(std::string member_name, std::string_view word)
    : name(std::move(member_name)), header(npy_header(text("|S", word.size()), {}).append(word)) {}

void write_archive(OutputFile& file, const std::vector<Member>& members) {
  if (members.empty()) {  // libzip writes no file for an empty archive
    file.write(std::string("PK\5\6").append(18, '\0'));
    return;
  }
  auto archive = open_zip(file.name(), file.partial_path().c_str(), ZIP_CREATE | ZIP_TRUNCATE);
  for (const Member& member : members) {
    constexpr std::size_t kLongestName = 65535 - kSuffix.size();
    if (member.name.find('\0') != std::string::npos || member.name.size() > kLongestName ||
        !add_member(archive.get(), member)) {
      fail<IoError>(file.name(), "cannot add the member ", excerpt(member.name),
                    "; a name must be UTF-8 with no NUL, under 64 KiB");
    }
  }
  zip* closing = archive.release();
  if (zip_close(closing) == 0) return;
  archive.reset(closing);
  fail<IoError>(file.name(), "cannot write: ", zip_strerror(closing));
}

}  // namespace sparsor::detail
