// What every format shares: gzip, links, pipes and interrupted writes.
#include <sys/stat.h>
#include <zlib.h>

#include <fstream>
#include <thread>

#include "io/output_file.hpp"
#include "support/support.hpp"

namespace sparsor::test {
namespace {

std::string gzipped(const std::string& text) {
  const Scratch files;
  gzFile file = gzopen(files.path("a.gz").c_str(), "wb");
  gzwrite(file, text.data(), text.size());
  gzclose(file);
  return files.read("a.gz");
}

Tensor read(const std::string& content) { return load_dense(Scratch().write("a.tns.gz", content)); }

Index files_in(const Scratch& files) {
  return std::distance(std::filesystem::directory_iterator(files.path("")), {});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(file_access_suite)

BOOST_AUTO_TEST_CASE(every_gzip_member_is_read) {
  const std::string first = gzipped("1 5\n2 ");
  const std::string second = gzipped("6\n3 7\n");
  for (const std::string& padding :
       {std::string(), std::string(70000, '\0'), std::string("\r\n")}) {
    BOOST_TEST(same(read(std::string(first).append(gzipped("")).append(second).append(padding)),
                    {5.0, 6.0, 7.0}));
  }
}

BOOST_AUTO_TEST_CASE(whatever_else_follows_a_gzip_member_is_refused) {
  const std::string first = gzipped("1 5\n");
  const std::string second = gzipped("2 6\n");
  for (const std::string& rest :
       {'\0' + second.substr(1), "x" + second.substr(1), second.substr(0, 1),
        second.substr(0, second.size() - 1), std::string("\n2 6\n"), std::string("2")}) {
    BOOST_TEST(throws<IoError>([&] { read(first + rest); }, {"a.tns.gz", "after member 1"}));
  }
  const Scratch files;
  save(files.path("a.npy.gz"), eye(2));
  BOOST_TEST(throws<IoError>([&] { read(files.read("a.npy.gz") + "more"); }, {"after member 1"}));
}

BOOST_AUTO_TEST_CASE(saving_writes_through_links_even_if_they_dangle) {
  const Scratch files;
  std::filesystem::create_directory(files.path("folder"));
  for (const std::string name : {"a.mtx", "a.npz"}) {
    std::filesystem::create_symlink("folder/" + name, files.path(name));
    std::filesystem::create_symlink("../real-" + name, files.path("folder/" + name));
    for (const Index n : {2, 3}) {
      save(files.path(name), eye(n));
      BOOST_TEST(std::filesystem::is_symlink(files.path(name)));
      BOOST_TEST(same(load_dense(files.path("real-" + name)), eye(n)));
    }
  }
  std::filesystem::create_symlink("loop.mtx", files.path("loop.mtx"));
  BOOST_TEST(throws<IoError>([&] { save(files.path("loop.mtx"), eye(2)); }, {"symbolic links"}));
  BOOST_TEST(std::filesystem::is_symlink(files.path("loop.mtx")));
}

BOOST_AUTO_TEST_CASE(a_file_keeps_its_permissions) {
  const Scratch files;
  const auto path = files.write("a.npz", "old");
  const auto usual = std::filesystem::status(path).permissions();
  const auto own = std::filesystem::perms::owner_all | std::filesystem::perms::group_read;
  std::filesystem::permissions(path, own);
  save(path, eye(2));
  save(files.path("b.npz"), eye(2));
  BOOST_TEST((std::filesystem::status(path).permissions() == own));
  BOOST_TEST((std::filesystem::status(files.path("b.npz")).permissions() == usual));
}

BOOST_AUTO_TEST_CASE(a_file_has_no_name_until_it_is_whole) {
  const Scratch files;
  detail::OutputFile file(files.path("a.txt"));
  file.write(std::string(1 << 20, 'x'));
  BOOST_TEST(files_in(files) == 0);
  file.commit();
  BOOST_TEST(files_in(files) == 1);
  BOOST_TEST(files.read("a.txt").size() == 1U << 20);
}

BOOST_AUTO_TEST_CASE(pipes_carry_every_format_but_archives) {
  const Scratch files;
  const auto pipe = files.path("pipe");
  BOOST_TEST_REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  const auto piped = [&](const char* name) {
    save(files.path(name), eye(2));
    const std::jthread writer([&] { std::ofstream(pipe, std::ios::binary) << files.read(name); });
    return load_dense(pipe);
  };
  for (const char* name : {"a.mtx", "a.tns.gz", "a.npy"}) BOOST_TEST(same(piped(name), eye(2)));
  BOOST_TEST(throws<IoError>([&] { piped("a.npz"); }, {"from a pipe", "save it to a file"}));
  BOOST_TEST(throws<IoError>([&] { load_arrays(pipe); }, {"from a pipe"}));
  BOOST_TEST(throws<IoError>([&] { read(gzipped(files.read("a.npz"))); }, {"gunzip"}));
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace sparsor::test
