// Files and folders that the tools share. Every failure throws.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace dy2st::driver {

using Path = std::filesystem::path;

std::string read_file(const Path& path);
/// Makes the file's folder too.
void write_file(const Path& path, std::string_view text);

/// By their names alone.
bool is_inside(const Path& file, const Path& folder);

/// For giving a file another name in a compiler's output.
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The folder that holds the running tool's bin/, include/, lib/ and libexec/.
Path installation();

/// Makes a folder that no other caller is given.
Path make_folder_in(const Path& parent);

/// A new, empty folder that is removed with this object.
class ScratchFolder {
 public:
  /// Among the system's temporary files.
  ScratchFolder();
  /// Replaces whatever is at `path`.
  explicit ScratchFolder(const Path& path);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  /// Absolute.
  const Path& path() const { return path_; }
  void keep() { kept_ = true; }

 private:
  Path path_;
  bool kept_ = false;
};

}  // namespace dy2st::driver
