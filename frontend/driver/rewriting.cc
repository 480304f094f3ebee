#include "frontend/driver/rewriting.h"

#include <utility>

#include "frontend/driver/shadow_flags.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Process.h"

namespace dy2st::driver {

Rewriting::Rewriting(const Invocation& invocation, std::string source, std::vector<Path> included,
                     const Path& scratch)
    : scratch_(scratch),
      source_(std::move(source)),
      included_(std::move(included)),
      flags_(without_precompiled_header(invocation.flags_for_one_file(), scratch)),
      toolchain_(query_toolchain(invocation.compiler, flags_, scratch)),
      precompiled_(find_precompiled(toolchain_, flags_, source_, included_, scratch)),
      tree_(scratch) {
  // ccache would stop caching the file.
  if (!invocation.launcher.empty()) precompiled_.for_compiler.clear();
}

bool Rewriting::rewrite() {
  tree_.clear();
  Words options;
  for (const auto& [part, subject] : rejected_parts_) options.push_back("--reject=" + part);
  if (!run_rewriter(options)) return false;
  tree_.link(source_);
  link_remaining_files(tree_, included_, flags_, toolchain_);
  return true;
}

bool Rewriting::print() { return run_rewriter({"--print"}); }

bool Rewriting::compile(const Words& command) {
  // The compiler cannot see the terminal from behind the log.
  const Words colour =
      llvm::sys::Process::StandardErrHasColors() ? Words{"-fdiagnostics-color=always"} : Words{};
  const Words job =
      colour + shadow_flags(tree_, flags_) + Words{"-x", "c++", tree_.path_of(source_)};
  if (Path& header = precompiled_.for_compiler; !header.empty()) {
    if (run_logged(command + Words{"-include", header} + job)) return true;
    header.clear();  // It may be the fault.
  }
  return run_logged(command + job);
}

bool Rewriting::reject_broken_parts(const Words& command) {
  if (!exists(tree_.parts_folder())) return false;
  using Listing = std::filesystem::directory_iterator;
  const std::vector<Path> parts(Listing(tree_.parts_folder()), Listing{});
  // A part's #line puts its errors in the user's file. Without that, they name the part.
  for (const Path& part : parts) {
    write_file(part, replace_all(read_file(part), "\n#line ", "\n// "));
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
  return replace_all(messages_, tree_.root().native(), "");
}

bool Rewriting::run_rewriter(const Words& options) {
  const Words command = rewriter_command(toolchain_, flags_) + options +
                        Words{"--scratch=" + scratch_.string(), "--source=" + source_};
  if (Path& header = precompiled_.for_rewriter; !header.empty()) {
    if (run_logged(command + Words{"--precompiled=" + header.string()})) return true;
    header.clear();  // It may be the fault.
  }
  return run_logged(command);
}

bool Rewriting::run_logged(const Words& command) {
  const Path log = scratch_ / "messages.log";
  const Exit exit = run(command, {.output = "", .errors = log});
  messages_ = read_file(log);
  if (!exit.signal.empty()) messages_ += command.front() + ": error: " + exit.signal + "\n";
  return exit.ok();
}

}  // namespace dy2st::driver
