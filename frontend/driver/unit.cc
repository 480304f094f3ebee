#include "frontend/driver/unit.h"

#include <iostream>
#include <string>
#include <utility>

#include "frontend/driver/dependencies.h"
#include "frontend/driver/float_flags.h"
#include "frontend/driver/rewriting.h"
#include "llvm/ADT/StringExtras.h"

namespace dy2st::driver {
namespace {

constexpr const char* kHowToSeeErrors = " DY2ST_STRICT_FRONTEND=1 shows the errors.";

// Beside the object, the paths are the same in every build, as a compiler cache needs them to be.
ScratchFolder scratch_for(const Path& output) {
  const bool is_file = output != "-" && (!exists(output) || is_regular_file(output));
  if (is_file && exists(absolute(output).parent_path())) {
    return ScratchFolder(output.string() + ".dy2st");
  }
  return {};
}

Exit fail_with(const std::string& messages) {
  std::cerr << messages;
  return {1, ""};
}

}  // namespace

Unit::Unit(const Invocation& invocation, Argument source, const Path& scratch)
    : invocation_(invocation),
      source_(std::move(source)),
      flags_(invocation.flags_for_one_file()),
      included_(included_files(preprocess_command(), scratch)) {}

bool Unit::uses_dy2st() const { return includes_dy2st(included_); }

Exit Unit::compile(const Path& output, const Path& target) const {
  if (const Words inexact = inexact_float_flags(invocation_.arguments); !inexact.empty()) {
    warn(source_.value + " is compiled without " + llvm::join(inexact, " ") +
         ", under which eager and static calls would differ");
  }
  ScratchFolder scratch = invocation_.links() ? ScratchFolder() : scratch_for(output);
  if (invocation_.keep_shadow_tree) {
    scratch.keep();
    std::cerr << "dy2st-c++: the rewritten files are in " << scratch.path().string() << '\n';
  }
  const Exit exit = compile_in(scratch.path(), output);
  return exit.ok() ? write_depfile(preprocess_command(), invocation_.arguments, target) : exit;
}

Exit Unit::print(const Path& scratch) const {
  Rewriting rewriting(invocation_, source_.value, included_, scratch);
  return rewriting.print() ? Exit{} : fail_with(rewriting.messages());
}

Exit Unit::compile_in(const Path& scratch, const Path& output) const {
  const bool assembly = find_last(invocation_.arguments, {options::OPT_S}) != nullptr;
  const Words command =
      invocation_.launcher + invocation_.compiler + Words{assembly ? "-S" : "-c", "-o", output};

  Rewriting rewriting(invocation_, source_.value, included_, scratch);
  bool parsed = false;
  do {
    parsed = rewriting.rewrite();
    if (parsed && rewriting.compile(command)) {
      std::cerr << rewriting.messages();
      for (const auto& [part, subject] : rewriting.rejected_parts()) {
        warn(source_.value + ": " + subject +
             " does not compile, so static calls will refuse its function." + kHowToSeeErrors);
      }
      if (!invocation_.rewritten_list.empty()) {
        std::string names;
        for (const Path& file : rewriting.rewritten_files()) names += file.string() + '\0';
        write_file(std::filesystem::absolute(invocation_.rewritten_list), names);
      }
      return {};
    }
  } while (parsed && !invocation_.strict && rewriting.reject_broken_parts(command));

  // If the fault is the user's, their compiler says so in its own words.
  Exit plain = run(command + words_of(flags_) + words_of({source_}));
  if (!plain.ok()) return plain;
  if (invocation_.strict) {
    if (is_regular_file(output)) std::filesystem::remove(output);
    return fail_with(rewriting.messages() + "dy2st-c++: error: " + source_.value +
                     " compiles, but not through the frontend\n");
  }
  warn(source_.value + " is compiled without the frontend, because " +
       (parsed ? "its rewritten form does not compile" : "Clang cannot read it") +
       ". Static calls will refuse its functions." + kHowToSeeErrors);
  return plain;
}

Words Unit::preprocess_command() const {
  return invocation_.compiler + words_of(flags_) + words_of({source_});
}

}  // namespace dy2st::driver
