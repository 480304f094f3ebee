#include "frontend/driver/support/files.h"

#include <fstream>
#include <stdexcept>
#include <system_error>

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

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

Path installation() { return fs::canonical("/proc/self/exe").parent_path().parent_path(); }

ScratchFolder::ScratchFolder() {
  llvm::SmallString<128> path;
  if (const std::error_code error = llvm::sys::fs::createUniqueDirectory("dy2st", path)) {
    throw std::system_error(error, "cannot make a temporary folder");
  }
  path_ = fs::canonical(path.c_str());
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
