#include "frontend/driver/support/files.h"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <system_error>

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

namespace dy2st::driver {

namespace fs = std::filesystem;

std::string read_file(const Path& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path.native());
  if (!buffer) throw std::system_error(buffer.getError(), "cannot read " + path.string());
  return (*buffer)->getBuffer().str();
}

void write_file(const Path& path, std::string_view text) {
  fs::create_directories(path.parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << text).flush()) throw std::runtime_error("cannot write " + path.string());
}

bool is_inside(const Path& file, const Path& folder) {
  const Path relative = file.lexically_normal().lexically_relative(folder.lexically_normal());
  return !relative.empty() && *relative.begin() != "..";
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
  return llvm::join(llvm::split(text, from), to);
}

Path installation() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

Path make_folder_in(const Path& parent) {
  std::string path = parent / "dy2st-XXXXXX";
  if (mkdtemp(path.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a temporary folder in " + parent.string());
  }
  return fs::canonical(path);
}

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> temporary;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, temporary);
  path_ = make_folder_in(temporary.c_str());
}

ScratchFolder::ScratchFolder(const Path& path) {
  fs::remove_all(path);
  fs::create_directory(path);
  path_ = fs::canonical(path);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!kept_) fs::remove_all(path_, ignored);
}

}  // namespace dy2st::driver
