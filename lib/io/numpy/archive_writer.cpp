#include "io/numpy/archive_writer.hpp"

#include <zip.h>

#include <cerrno>

#include <sparsor/convert.hpp>

#include "dense/record.hpp"
#include "io/input_file.hpp"
#include "io/numpy/archive.hpp"

namespace sparsor::detail {
namespace {

/// An open, empty file as a source that libzip writes to. Given a path, it would make a temporary
/// file of its own, which an interruption leaves behind.
class ZipTarget {
 public:
  explicit ZipTarget(std::FILE* file) : file_(file) {}

  static zip_int64_t obey(void* target, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    return static_cast<ZipTarget*>(target)->run(command, data, size);
  }

 private:
  zip_int64_t run(zip_source_cmd_t command, void* data, zip_uint64_t size) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = 0;
        static_cast<zip_stat_t*>(data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_WRITE:
        return checked(std::fwrite(data, 1, size, file_) == size ? static_cast<Index>(size) : -1);
      case ZIP_SOURCE_SEEK_WRITE: {
        const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
        return checked(fseeko(file_, seek->offset, seek->whence));
      }
      case ZIP_SOURCE_TELL_WRITE: return checked(ftello(file_));
      case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, size);
      default: return 0;  // there is nothing to read, and OutputFile commits or discards
    }
  }

  zip_int64_t checked(zip_int64_t result) {
    if (result < 0) zip_error_set(&error_, ZIP_ER_WRITE, errno);
    return result;
  }

  std::FILE* file_;
  zip_error_t error_{};
};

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
      zip_file_add(archive, text(member.name, kMemberSuffix).c_str(), source, ZIP_FL_ENC_UTF_8);
  if (index < 0) zip_source_free(source);
  return index >= 0 && zip_set_file_compression(archive, index, ZIP_CM_STORE, 0) == 0;
}

}  // namespace

Member::Member(std::string member_name, const Tensor& x)
    : name(std::move(member_name)), header(npy_header(x)), data(contiguous(untraced(x))) {}

Member::Member(std::string member_name, std::string_view word)
    : name(std::move(member_name)), header(npy_header(text("|S", word.size()), {}).append(word)) {}

void write_archive(OutputFile& file, const std::vector<Member>& members) {
  if (members.empty()) {  // libzip writes no file for an empty archive
    file.write(std::string("PK\5\6").append(18, '\0'));
    return;
  }
  ZipTarget target(file.seekable());
  zip_error_t error{};
  zip_source_t* source = zip_source_function_create(&ZipTarget::obey, &target, &error);
  std::unique_ptr<zip, void (*)(zip*)> archive(zip_open_from_source(source, ZIP_TRUNCATE, &error),
                                               &zip_discard);
  if (archive == nullptr) {
    zip_source_free(source);
    if (zip_error_code_zip(&error) == ZIP_ER_MEMORY) fail<LimitError>(file.name(), "out of memory");
    fail<IoError>(file.name(), "libzip cannot start an archive: its error ",
                  zip_error_code_zip(&error));
  }
  for (const Member& member : members) {
    constexpr std::size_t kLongestName = 65535 - kMemberSuffix.size();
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
