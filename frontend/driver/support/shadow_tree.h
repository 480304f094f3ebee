// A folder that mirrors the file system from its root and holds one translation unit's user files.
// Its folders are all real, so that `..` in an include stays inside it.
#pragma once

#include <string_view>
#include <vector>

#include "frontend/driver/support/files.h"

namespace dy2st::driver {

class ShadowTree {
 public:
  explicit ShadowTree(const Path& scratch) : root_(scratch / "shadow") {}

  const Path& root() const { return root_; }
  /// Where the staged copies of functions go.
  Path parts_folder() const { return root_.parent_path() / "parts"; }
  /// The counterpart of a path, whether or not it is there.
  Path path_of(const Path& original) const;

  /// The real paths of the files that were written.
  std::vector<Path> written_files() const;

  void clear() const;
  /// Stores a file's edited text. All of these come before any `link`.
  void write(const Path& original, std::string_view text) const;
  /// Makes `path_of(original)` lead to the file's edited text, or else to the file itself.
  void link(const Path& original) const;

 private:
  Path root_;
};

}  // namespace dy2st::driver
