#include "frontend/driver/rewriting.h"

#include <utility>

#include "frontend/driver/shadow_flags.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

namespace dy2st::driver {

Rewriting::Rewriting(const Words& compiler, const Arguments& flags, std::string source,
                     const Path& scratch)
    : scratch_(scratch),
      source_(std::move(source)),
      flags_(without_precompiled_header(flags, scratch)),
      toolchain_(query_toolchain(compiler, flags, scratch)),
      tree_(scratch) {}

bool Rewriting::rewrite(const std::vector<Path>& included) {
  tree_.clear();
  Words options;
  for (const auto& [part, subject] : rejected_parts_) options.push_back("--reject=" + part);
  if (!run_rewriter(options)) return false;
  tree_.link(source_);
  link_remaining_files(tree_, included, flags_, toolchain_);
  return true;
}

bool Rewriting::print() { return run_rewriter({"--print"}); }

bool Rewriting::compile(const Words& command) {
  // The compiler cannot see the terminal from behind the log.
  const Words colour =
      llvm::sys::Process::StandardErrHasColors() ? Words{"-fdiagnostics-color=always"} : Words{};
  return run_logged(command + colour + shadow_flags(tree_, flags_) +
                    Words{"-x", "c++", tree_.path_of(source_)});
}

bool Rewriting::reject_broken_parts(const Words& command) {
  if (!exists(tree_.parts_folder())) return false;
  using Listing = std::filesystem::directory_iterator;
  const std::vector<Path> parts(Listing(tree_.parts_folder()), Listing{});
  // A part's #line puts its errors in the user's file. Without that, they name the part.
  for (const Path& part : parts) {
    write_file(part, llvm::join(llvm::split(read_file(part), "\n#line "), "\n// "));
  }
  compile(command);
  const size_t before = rejected_parts_.size();
  for (const Path& part : parts) {
    if (llvm::StringRef(messages_).contains(part.native() + ":")) {
      rejected_parts_.emplace(part.filename(),
                              llvm::StringRef(read_file(part)).split('\n').first.ltrim("/ "));
    }
  }
  return rejected_parts_.size() > before;
}

std::string Rewriting::messages() const {
  return llvm::join(llvm::split(messages_, tree_.root().native()), "");
}

bool Rewriting::run_rewriter(const Words& options) {
  Words command = {installation() / "libexec/dy2st-rewrite", "--scratch=" + scratch_.string(),
                   "--source=" + source_};
  if (toolchain_.is_our_clang) command.emplace_back("--compiler-is-clang");
  for (const std::string& flag : parse_flags(toolchain_, flags_)) {
    command.push_back("--flag=" + flag);
  }
  return run_logged(command + options);
}

bool Rewriting::run_logged(const Words& command) {
  const Path log = scratch_ / "messages.log";
  const Exit exit = run(command, {.output = "", .errors = log});
  messages_ = read_file(log);
  if (!exit.signal.empty()) messages_ += command.front() + ": error: " + exit.signal + "\n";
  return exit.ok();
}

}  // namespace dy2st::driver
