#include "frontend/driver/support/shadow_tree.h"

namespace dy2st::driver {

namespace fs = std::filesystem;

Path ShadowTree::path_of(const Path& original) const {
  // Leading `..` past the root would leave the tree, and mean nothing outside it.
  Path path = root_;
  int depth = 0;
  for (const Path& step : fs::absolute(original).relative_path()) {
    if (step == "." || (step == ".." && depth == 0)) continue;
    depth += step == ".." ? -1 : 1;
    path /= step;
  }
  return path;
}

std::vector<Path> ShadowTree::written_files() const {
  std::vector<Path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_)) {
    if (is_regular_file(entry.symlink_status())) {
      files.push_back("/" / entry.path().lexically_relative(root_));
    }
  }
  return files;
}

void ShadowTree::clear() const {
  fs::remove_all(root_);
  fs::remove_all(parts_folder());
}

void ShadowTree::write(const Path& original, std::string_view text) const {
  write_file(path_of(fs::canonical(original)), text);
}

void ShadowTree::link(const Path& original) const {
  const Path path = path_of(original);
  fs::create_directories(path.parent_path());
  if (exists(path)) return;
  const Path real = fs::canonical(original);
  fs::create_symlink(exists(path_of(real)) ? path_of(real) : real, path);
}

}  // namespace dy2st::driver
