#include "frontend/driver/toolchain.h"

#include <string>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

namespace dy2st::driver {
namespace {

using namespace options;

// The -f and -fno- flags that change the language or define a macro.
constexpr llvm::StringLiteral kLanguageFeatures[] = {"PIC",
                                                     "PIE",
                                                     "pic",
                                                     "pie",
                                                     "access-control",
                                                     "aligned-allocation",
                                                     "aligned-new",
                                                     "builtin",
                                                     "char8_t",
                                                     "constexpr-depth",
                                                     "exceptions",
                                                     "freestanding",
                                                     "gnu-keywords",
                                                     "inline",
                                                     "math-errno",
                                                     "ms-extensions",
                                                     "openmp",
                                                     "operator-names",
                                                     "pack-struct",
                                                     "rtti",
                                                     "short-enums",
                                                     "short-wchar",
                                                     "signed-char",
                                                     "sized-deallocation",
                                                     "stack-protector",
                                                     "stack-protector-all",
                                                     "stack-protector-strong",
                                                     "template-depth",
                                                     "threadsafe-statics",
                                                     "unsigned-char"};

bool is_language_feature(const Argument& argument) {
  llvm::StringRef name = argument.words.front();
  if (!name.consume_front("-fno-") && !name.consume_front("-f")) return false;
  return !argument.is({OPT_UNKNOWN}) &&
         llvm::is_contained(kLanguageFeatures, name.split('=').first);
}

bool affects_parsing(const Argument& argument) {
  return is_language_feature(argument) || argument.is({OPT_D,
                                                       OPT_U,
                                                       OPT_Wp_COMMA,
                                                       OPT_Xpreprocessor,
                                                       OPT_undef,
                                                       OPT_imacros,
                                                       OPT_I,
                                                       OPT_iquote,
                                                       OPT_isystem,
                                                       OPT_idirafter,
                                                       OPT_iprefix,
                                                       OPT_iwithprefix,
                                                       OPT_iwithprefixbefore,
                                                       OPT_isysroot,
                                                       OPT__sysroot_EQ,
                                                       OPT_std_EQ,
                                                       OPT_O_Group,
                                                       OPT_pthread,
                                                       OPT_target,
                                                       OPT_march_EQ,
                                                       OPT_mcpu_EQ,
                                                       OPT_m32,
                                                       OPT_m64,
                                                       OPT_m_x86_Features_Group,
                                                       OPT_m_aarch64_Features_Group});
}

Words forwarded(const Argument& argument) {
  if (affects_parsing(argument)) return argument.words;
  // Through -Xclang, or Clang would take a precompiled header that lies beside the file.
  if (argument.is({OPT_include})) return {"-Xclang", "-include", "-Xclang", argument.value};
  Words words;
  if (argument.is({OPT_fsanitize_EQ})) {
    // These two define macros. Clang does not know all of GCC's others.
    const llvm::StringRef kinds = llvm::StringRef(argument.words.front()).split('=').second;
    for (const llvm::StringRef kind : llvm::split(kinds, ',')) {
      if (kind == "address" || kind == "thread") words.push_back("-fsanitize=" + kind.str());
    }
  }
  return words;
}

// The folder of <stdarg.h> and the intrinsics, which only its own compiler can read.
bool is_builtin_folder(const Path& folder) { return exists(folder / "stdarg.h"); }

}  // namespace

Toolchain query_toolchain(const Words& compiler, const Arguments& flags, const Path& scratch) {
  const Arguments relevant =
      only(flags, {OPT_stdlib_EQ, OPT__sysroot_EQ, OPT_isysroot, OPT_nostdinc, OPT_nostdincxx,
                   OPT_target, OPT_m32, OPT_m64, OPT_gcc_toolchain, OPT_gcc_install_dir_EQ, OPT_B});
  const Path log = scratch / "toolchain.log";
  // The folders in CPATH are the user's own, and Clang reads that variable by itself.
  run(Words{"env", "-u", "CPATH", "LC_ALL=C"} + compiler + words_of(relevant) +
          Words{"-v", "-E", "-x", "c++", "/dev/null"},
      {.output = scratch / "toolchain.ii", .errors = log});

  const std::string text = read_file(log);
  const llvm::StringRef report = text;
  Toolchain toolchain;
  toolchain.compiler = compiler;
  toolchain.is_clang = report.contains("clang version ");
  toolchain.is_our_clang =
      report.contains("clang version " + std::to_string(LLVM_VERSION_MAJOR) + ".");
  const llvm::StringRef list =
      report.split("#include <...> search starts here:\n").second.split("End of search list").first;
  for (const llvm::StringRef line : llvm::split(list, '\n')) {
    if (!line.empty()) toolchain.system_folders.emplace_back(line.trim().str());
  }
  return toolchain;
}

Words parse_flags(const Toolchain& toolchain, const Arguments& flags) {
  const Path resources = DY2ST_CLANG_RESOURCE_DIR;
  // Judging the code is the compiler's job, and GCC evaluates longer constant expressions.
  Words words = {
      "-x",        "c++",           "-std=gnu++20", "-Wno-everything", "-fconstexpr-steps=33554432",
      "-nostdinc", "-resource-dir", resources};
  for (const Argument& argument : flags) words = std::move(words) + forwarded(argument);
  for (const Path& folder : toolchain.system_folders) {
    if (is_builtin_folder(folder)) {
      // The compiler's own stays as a last resort, for <omp.h> and <quadmath.h>.
      words = words + Words{"-isystem", resources / "include", "-idirafter", folder};
    } else {
      words = words + Words{"-isystem", folder};
    }
  }
  if (!toolchain.is_clang) {
    // GCC's value of _OPENMP, and an attribute in its <omp.h> that Clang does not take.
    words = words + Words{"-fopenmp-version=45", "-D__malloc__(...)=__malloc__"};
  }
  return words;
}

Words rewriter_command(const Toolchain& toolchain, const Arguments& flags) {
  Words command = {installation() / "libexec/dy2st-rewrite"};
  if (toolchain.is_our_clang) command.emplace_back("--compiler-is-clang");
  for (const std::string& flag : parse_flags(toolchain, flags)) command.push_back("--flag=" + flag);
  return command;
}

}  // namespace dy2st::driver
