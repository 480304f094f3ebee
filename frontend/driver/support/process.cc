#include "frontend/driver/support/process.h"

#include <array>
#include <optional>
#include <stdexcept>

#include "llvm/Support/Program.h"

namespace dy2st::driver {
namespace {

std::optional<llvm::StringRef> redirect(const std::filesystem::path& path) {
  if (path.empty()) return std::nullopt;
  // LLVM would write over the start of an existing file and leave the rest.
  std::filesystem::remove(path);
  return path.native();
}

}  // namespace

std::filesystem::path find_program(const std::string& name) {
  const auto program = llvm::sys::findProgramByName(name);
  if (!program) throw std::runtime_error("cannot find the program '" + name + "'");
  return *program;
}

Exit run(const Words& command, const Streams& streams) {
  const std::string program = find_program(command.front());
  const std::vector<llvm::StringRef> words(command.begin(), command.end());
  const std::array<std::optional<llvm::StringRef>, 3> redirects = {
      std::nullopt, redirect(streams.output), redirect(streams.errors)};
  std::string problem;
  bool never_started = false;
  const int status = llvm::sys::ExecuteAndWait(program, words, std::nullopt, redirects, 0, 0,
                                               &problem, &never_started);
  if (never_started) throw std::runtime_error("cannot run '" + program + "': " + problem);
  return status < 0 ? Exit{1, problem} : Exit{status, ""};
}

}  // namespace dy2st::driver
