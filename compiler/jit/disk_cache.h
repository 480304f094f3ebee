// Files that outlive the process. Nothing here throws: a cache that fails only costs a compile.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace dy2st::jit {

/// Threads and processes may share a folder. An entry is trusted only if it is whole, and if no
/// other user could have written it.
class DiskCache {
 public:
  static constexpr uint64_t kDefaultBytes = uint64_t{256} << 20;

  /// In DY2ST_CACHE_DIR or else the user's cache folder; nothing if that variable is empty.
  static std::optional<DiskCache> for_user(const std::filesystem::path& subfolder = {},
                                           uint64_t most_bytes = kDefaultBytes);
  /// A file name that stands for the key.
  static std::string name_of(std::string_view key);

  explicit DiskCache(std::filesystem::path folder, uint64_t most_bytes = kDefaultBytes);

  std::optional<std::string> find(std::string_view key) const;
  /// Makes room by removing the entries that were used longest ago.
  void store(std::string_view key, std::string_view value) const;

 private:
  std::filesystem::path path_of(const std::string& name) const;
  void prune(const std::filesystem::path& shard) const;

  std::filesystem::path folder_;
  /// Entries are spread over sixteen folders, so that a write has few others to look at.
  uint64_t shard_bytes_;
};

}  // namespace dy2st::jit
