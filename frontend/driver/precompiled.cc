#include "frontend/driver/precompiled.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "frontend/driver/dependencies.h"
#include "frontend/driver/opening.h"
#include "frontend/driver/support/cache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"

namespace dy2st::driver {
namespace {

using namespace options;
namespace fs = std::filesystem;

/// The rewriter puts this before a file's first include in any case.
constexpr const char* kStagedHeader = "dy2st/staged/staged.h";
constexpr const char* kWholeHeader = "dy2st/dy2st.h";

Path library_headers() { return installation() / "include"; }
Path installed_folder() { return installation() / "lib/dy2st/precompiled"; }
std::string include_line(const std::string& header) { return "#include <" + header + ">\n"; }

bool is_system_file(const Path& file, const Toolchain& toolchain) {
  return std::ranges::any_of(toolchain.system_folders,
                             [&](const Path& folder) { return is_inside(file, folder); });
}

bool may_read_macro(llvm::StringRef text, const Argument& definition) {
  const auto is_in_name = [](char letter) { return llvm::isAlnum(letter) || letter == '_'; };
  const llvm::StringRef name = llvm::StringRef(definition.value).take_while(is_in_name);
  // The C library pastes its own names together.
  if (name.empty() || name.starts_with("_")) return true;
  for (size_t at = text.find(name, 1); at != llvm::StringRef::npos; at = text.find(name, at + 1)) {
    if (!is_in_name(text[at - 1]) && text.substr(at).take_while(is_in_name) == name) return true;
  }
  return false;
}

// Commands that differ only in what the headers cannot notice get the same flags.
Arguments flags_that_bear_on(llvm::StringRef text, const Arguments& flags) {
  Arguments result = without(flags, {OPT_std_EQ, OPT_O_Group, OPT_W_Group, OPT_pedantic_Group});
  std::erase_if(result, [&](const Argument& flag) {
    return flag.is({OPT_D, OPT_U}) && !may_read_macro(text, flag);
  });
  for (const Argument* last : {find_last(flags, {OPT_std_EQ}), find_last(flags, {OPT_O_Group})}) {
    if (last != nullptr && !last->is({OPT_O0})) result.push_back(*last);
  }
  return result;
}

/// One of dy2st's headers, as a command sees it.
class Header {
 public:
  Header(std::string name, const Toolchain& toolchain, const Arguments& flags, Path scratch)
      : name_(std::move(name)), toolchain_(toolchain), scratch_(std::move(scratch)) {
    const Arguments own = without(flags, {OPT_include});
    const Path source = scratch_ / "precompiled.cc";
    write_file(source, include_line(name_));
    files_ = included_files(toolchain.compiler + words_of(own) + Words{source}, scratch_);
    std::erase(files_, source);
    contents_ = read_contents();
    flags_ = parse_arguments(Words{"-isystem", library_headers()} +
                             words_of(flags_that_bear_on(contents_, own)));
  }

  Path find_for_rewriter() const {
    if (contents_.empty()) return {};
    if (exists(installed_for_rewriter())) return installed_for_rewriter();
    const std::optional<jit::DiskCache> cache = build_cache();
    if (!cache) return {};
    Path file = scratch_ / "rewriter.pch";
    const std::string key = rewriter_key();
    if (const std::optional<std::string> entry = cache->find(key)) {
      write_file(file, *entry);
      return file;
    }
    if (!make_for_rewriter(file)) return {};
    cache->store(key, read_file(file));
    return file;
  }

  Path find_for_compiler() const {
    return !contents_.empty() && exists(installed_for_compiler()) ? installed_for_compiler()
                                                                  : Path();
  }

  bool install_for_rewriter() const {
    return !contents_.empty() &&
           (exists(installed_for_rewriter()) || make_for_rewriter(installed_for_rewriter()));
  }

  bool install_for_compiler() const {
    if (contents_.empty()) return false;
    const Path header = installed_for_compiler();
    // Clang, unlike g++, would fail rather than read the text if it did not like the file.
    if (toolchain_.is_clang || exists(header)) return true;
    const Words job = {"-x", "c++-header", scratch_ / "header.h", "-o", header.string() + ".gch"};
    write_file(scratch_ / "header.h", include_line(name_));
    if (!run(toolchain_.compiler + words_of(flags_) + job).ok()) return false;
    write_file(header, include_line(name_));
    return true;
  }

 private:
  /// Names dy2st's files from its own folder, which may move. Empty if a file is the user's, or the
  /// header is from another copy of dy2st.
  std::string read_contents() const {
    const Path library = fs::canonical(library_headers());
    std::string contents;
    bool is_our_header = false;
    for (const Path& file : files_) {
      const Path real = fs::canonical(file);
      is_our_header = is_our_header || real == library / name_;
      const bool is_ours = is_inside(real, library);
      if (!is_ours && !is_system_file(file, toolchain_)) return "";
      contents += as_key({is_ours ? real.lexically_relative(library) : real, read_file(file)});
    }
    return is_our_header ? contents : "";
  }

  /// The contents stand for the folders in which they were found.
  Arguments flags_in_key() const {
    return without(flags_, {OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter});
  }

  std::string rewriter_key() const {
    return as_key(Words{LLVM_VERSION_STRING, contents_} + parse_flags(toolchain_, flags_in_key()));
  }

  Path installed_for_rewriter() const {
    return installed_folder() / (jit::DiskCache::name_of(rewriter_key()) + ".pch");
  }

  Path installed_for_compiler() const {
    Words command = toolchain_.compiler + words_of(flags_in_key());
    command.front() = fs::canonical(find_program(command.front()));
    return installed_folder() /
           (jit::DiskCache::name_of(as_key(command + Words{contents_})) + ".h");
  }

  bool make_for_rewriter(const Path& output) const {
    const Words job = {"--source=" + name_, "--precompile=" + output.string()};
    const Streams streams = {.output = "", .errors = scratch_ / "precompile.log"};
    return run(rewriter_command(toolchain_, flags_) + job, streams).ok() &&
           read_contents() == contents_;
  }

  std::string name_;
  const Toolchain& toolchain_;
  Path scratch_;
  std::vector<Path> files_;
  std::string contents_;
  Arguments flags_;
};

// Only the standard library's headers, whose order does not matter, may come before it.
bool opens_with_whole_header(const Words& opening, const std::vector<Path>& included,
                             const Toolchain& toolchain) {
  std::set<std::string> not_standard;
  for (const Path& file : included) {
    if (!is_system_file(file, toolchain)) not_standard.insert("<" + file.filename().string() + ">");
  }
  const auto first = std::ranges::find_if(opening, [&](const std::string& name) {
    return name.find_first_of("\"./") != std::string::npos || not_standard.contains(name);
  });
  return first != opening.end() && first->substr(1, first->size() - 2) == kWholeHeader &&
         std::ranges::count_if(included, [](const Path& file) {
           return file.native().ends_with(std::string("/") + kWholeHeader);
         }) == 1;
}

}  // namespace

Precompiled find_precompiled(const Toolchain& toolchain, const Arguments& flags, const Path& source,
                             const std::vector<Path>& included, const Path& scratch) {
  const Arguments forced = only(flags, {OPT_include});
  const Path first_file = forced.empty() ? source : Path(forced.front().value);
  // Otherwise a file could use names that it never included.
  const bool includes_staged = std::ranges::any_of(included, [](const Path& file) {
    return file.native().ends_with(std::string("/") + kStagedHeader);
  });
  if (!includes_staged || !is_regular_file(first_file)) return {};
  const Words opening = opening_includes(read_file(first_file));
  if (opening.empty()) return {};

  const Header staged(kStagedHeader, toolchain, flags, scratch);
  return {opens_with_whole_header(opening, included, toolchain)
              ? Header(kWholeHeader, toolchain, flags, scratch).find_for_rewriter()
              : staged.find_for_rewriter(),
          staged.find_for_compiler()};
}

bool install_precompiled(const Toolchain& toolchain, const Arguments& flags, const Path& scratch) {
  fs::create_directories(installed_folder());
  const Header staged(kStagedHeader, toolchain, flags, scratch);
  return staged.install_for_rewriter() && staged.install_for_compiler() &&
         Header(kWholeHeader, toolchain, flags, scratch).install_for_rewriter();
}

}  // namespace dy2st::driver
