#include "compiler/jit/disk_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace dy2st::jit {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kShards = 16;
constexpr size_t kMostEntriesInShard = 256;
constexpr size_t kDigestLength = 64;
/// Only files that end in this are ever removed.
constexpr const char* kExtension = ".dy2st";

std::string digest(std::string_view first, std::string_view second = {}) {
  llvm::BLAKE3 hash;
  hash.update(llvm::StringRef(first));
  hash.update(llvm::StringRef(second));
  return llvm::toHex(hash.final(), true);
}

bool is_private_file(const struct stat& status) {
  return S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

}  // namespace

std::optional<DiskCache> DiskCache::for_user(const fs::path& subfolder, uint64_t most_bytes) {
  if (const char* chosen = secure_getenv("DY2ST_CACHE_DIR")) {
    return *chosen != '\0' ? std::optional(DiskCache(chosen / subfolder, most_bytes))
                           : std::nullopt;
  }
  llvm::SmallString<128> base;
  if (!llvm::sys::path::cache_directory(base) || !llvm::sys::path::is_absolute(base)) {
    return std::nullopt;
  }
  return DiskCache(fs::path(base.c_str()) / "dy2st" / subfolder, most_bytes);
}

std::string DiskCache::name_of(std::string_view key) { return digest(key); }

DiskCache::DiskCache(fs::path folder, uint64_t most_bytes)
    : folder_(std::move(folder)), shard_bytes_(most_bytes / kShards) {}

fs::path DiskCache::path_of(const std::string& name) const {
  return folder_ / name.substr(0, 1) / (name + kExtension);
}

std::optional<std::string> DiskCache::find(std::string_view key) const {
  const std::string name = name_of(key);
  // Opening a pipe would block.
  const int file = open(path_of(name).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0) return std::nullopt;
  const absl::Cleanup closer = [&] { close(file); };
  struct stat status{};
  if (fstat(file, &status) != 0 || !is_private_file(status) ||
      std::cmp_less(status.st_size, kDigestLength) ||
      std::cmp_greater(status.st_size, shard_bytes_)) {
    return std::nullopt;
  }
  std::string contents(status.st_size, '\0');
  if (read(file, contents.data(), contents.size()) != status.st_size) return std::nullopt;
  std::string value = contents.substr(kDigestLength);
  // The name is hashed too, so that one entry cannot pass for another.
  if (!contents.starts_with(digest(name, value))) return std::nullopt;
  futimens(file, nullptr);
  return value;
}

void DiskCache::store(std::string_view key, std::string_view value) const {
  if (kDigestLength + value.size() > shard_bytes_) return;
  const std::string name = name_of(key);
  const fs::path path = path_of(name);
  if (llvm::sys::fs::create_directories(path.parent_path().native(), true,
                                        llvm::sys::fs::owner_all)) {
    return;
  }
  // Readers see all of an entry or none, since it gets its name only when it is complete.
  std::string temporary = path.parent_path() / (std::string("XXXXXX") + kExtension);
  const int file = mkostemps(temporary.data(), std::string_view(kExtension).size(), O_CLOEXEC);
  if (file < 0) return;
  const std::string contents = digest(name, value).append(value);
  const bool is_whole = write(file, contents.data(), contents.size()) == std::ssize(contents);
  if (close(file) != 0 || !is_whole || rename(temporary.c_str(), path.c_str()) != 0) {
    unlink(temporary.c_str());
  }
  prune(path.parent_path());
}

void DiskCache::prune(const fs::path& shard) const {
  struct Entry {
    fs::file_time_type used;
    uint64_t bytes;
    fs::path path;
  };
  std::vector<Entry> entries;
  std::error_code error;
  for (fs::directory_iterator it(shard, error); !error && it != fs::end(it); it.increment(error)) {
    if (it->path().extension() != kExtension) continue;
    std::error_code gone;  // Another process may be pruning too.
    Entry entry{it->last_write_time(gone), it->file_size(gone), it->path()};
    if (!gone) entries.push_back(std::move(entry));
  }
  std::ranges::sort(entries, std::greater(), &Entry::used);
  uint64_t bytes = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    bytes += entries[i].bytes;
    if (bytes > shard_bytes_ || i >= kMostEntriesInShard) fs::remove(entries[i].path, error);
  }
}

}  // namespace dy2st::jit
