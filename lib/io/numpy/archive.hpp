// Reading a .npz archive: a ZIP file of .npy members.
#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "io/numpy/npy.hpp"

struct zip;

namespace sparsor::detail {

inline constexpr std::string_view kMemberSuffix = ".npy";

inline bool starts_archive(std::string_view head) {
  return head.starts_with("PK\3\4") || head.starts_with("PK\5\6");
}

class Archive {
 public:
  Archive(const std::filesystem::path& path, std::function<void(double)> progress);

  const std::string& name() const { return name_; }
  /// Each member's name, without ".npy", and its place.
  const std::map<std::string, std::uint64_t>& members() const { return members_; }
  bool has(const std::string& member) const { return members_.contains(member); }

  /// IoError for a zip file of other things, such as PyTorch's or a spreadsheet.
  void require_arrays();
  Tensor array(const std::string& member);
  std::string word(const std::string& member);

 private:
  std::string listing() const;
  void open(const std::string& member, FunctionRef<void(const ByteSource&)> use);

  std::string name_;
  std::function<void(double)> progress_;
  std::unique_ptr<zip, void (*)(zip*)> zip_;
  std::map<std::string, std::uint64_t> members_;
  double stored_bytes_ = 0;
  double total_bytes_ = 0;
  double bytes_read_ = 0;
};

}  // namespace sparsor::detail
