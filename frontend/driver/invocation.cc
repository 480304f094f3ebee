#include "frontend/driver/invocation.h"

#include <algorithm>
#include <iostream>
#include <span>
#include <stdexcept>

#include "frontend/driver/float_flags.h"
#include "frontend/driver/support/files.h"
#include "llvm/Support/Process.h"

namespace dy2st::driver {
namespace {

std::string environment(const char* name) { return llvm::sys::Process::GetEnv(name).value_or(""); }

// Takes the launcher and the compiler off the front of `command`.
Words take_programs(std::span<const std::string> command, llvm::StringRef count,
                    Invocation& invocation) {
  size_t launcher_words = 0;
  if (count.getAsInteger(10, launcher_words) || launcher_words >= command.size()) {
    throw std::runtime_error("--dy2st-launch=N takes N words of a launcher, and then a compiler");
  }
  const auto compiler = command.begin() + static_cast<ptrdiff_t>(launcher_words);
  // CMake's compiler may be several words, as CXX may.
  const auto arguments = std::find_if(compiler + 1, command.end(), [](const std::string& word) {
    return word.starts_with('-') || word.starts_with('@');
  });
  invocation.launcher.assign(command.begin(), compiler);
  invocation.compiler.assign(compiler, arguments);
  return {arguments, command.end()};
}

bool links_library(const Invocation& invocation) {
  return invocation.links() &&
         find_last(invocation.arguments, {options::OPT_r, options::OPT_static}) == nullptr;
}

}  // namespace

bool Invocation::generates_code() const {
  const bool stops_early = std::ranges::any_of(arguments, [](const Argument& argument) {
    return argument.is({options::OPT_E, options::OPT_M, options::OPT_MM, options::OPT_fsyntax_only,
                        options::OPT__HASH_HASH_HASH, options::OPT__analyze});
  });
  return !stops_early && std::ranges::any_of(arguments, [](const Argument& argument) {
    return argument.is_input() && !argument.is_header();
  });
}

bool Invocation::links() const {
  return generates_code() && find_last(arguments, {options::OPT_c, options::OPT_S}) == nullptr;
}

Arguments Invocation::flags_for_one_file() const {
  return with_exact_floats(
      without(without_linking(arguments),
              {options::OPT_o, options::OPT_c, options::OPT_S, options::OPT_M_Group}));
}

Words chosen_compiler() {
  const Words chosen = split_words(environment("DY2ST_CXX"));
  return chosen.empty() ? Words{"c++"} : chosen;
}

Invocation read_invocation(const Words& command) {
  Invocation invocation;
  Words words = command;
  llvm::StringRef first = command.empty() ? "" : llvm::StringRef(command.front());
  const bool is_launcher = first.consume_front("--dy2st-launch=");
  if (is_launcher) {
    words = take_programs(std::span(command).subspan(1), first, invocation);
  } else {
    invocation.compiler = chosen_compiler();
  }
  invocation.print_source = std::erase(words, "--dy2st-print-source") > 0;
  invocation.keep_shadow_tree = std::erase(words, "--dy2st-keep") > 0;
  invocation.precompile = std::erase(words, "--dy2st-precompile") > 0;
  std::erase_if(words, [&](llvm::StringRef word) {
    if (!word.consume_front("--dy2st-list-rewritten=")) return false;
    invocation.rewritten_list = word;
    return true;
  });
  const std::string strict = environment("DY2ST_STRICT_FRONTEND");
  invocation.strict = !strict.empty() && strict != "0";
  invocation.arguments = parse_arguments(expand_response_files(words));

  // A build system that launches us gets the standard, the headers and the library from its target.
  const bool has_input = find_last(invocation.arguments, {options::OPT_INPUT}) != nullptr;
  if (!is_launcher && (has_input || invocation.precompile)) {
    words = Words{"-std=c++20"} + words + Words{"-isystem", installation() / "include"};
    if (links_library(invocation)) {
      const std::string folder = installation() / "lib";
      words = words + Words{"-L", folder, "-ldy2st", "-Xlinker", "-rpath", "-Xlinker", folder};
    }
  }
  // For every file, since any of them may hold the linker's copy of an inline function.
  if (inexact_float_flags(invocation.arguments).empty()) words = Words{kNoContraction} + words;
  invocation.arguments = parse_arguments(expand_response_files(words));
  invocation.words = std::move(words);
  return invocation;
}

void warn(const std::string& message) { std::cerr << "dy2st-c++: warning: " << message << '\n'; }

}  // namespace dy2st::driver
