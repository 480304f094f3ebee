#include "frontend/driver/shadow_flags.h"

#include <algorithm>
#include <string>

#include "llvm/ADT/StringExtras.h"

namespace dy2st::driver {
namespace {

constexpr const char* kCmakeHeader = "cmake_pch.hxx";
constexpr const char* kPlainHeader = "dy2st_pch.h";

// CMake marks its header as a system header, which everything that it includes then is too.
Path plain_copy(const Path& header, const Path& scratch) {
  const std::string text = read_file(header);
  std::string plain;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    if (!line.ends_with(" system_header")) plain += line.str() + '\n';
  }
  write_file(scratch / kPlainHeader, plain);
  return scratch / kPlainHeader;
}

// Puts that mark back for the compiler, which would otherwise give new warnings.
Path as_system_header(const Path& header) {
  const Path wrapper = header.parent_path() / "dy2st_pch_system.h";
  write_file(wrapper,
             "#pragma GCC system_header\n#include \"" + header.filename().string() + "\"\n");
  return wrapper;
}

}  // namespace

Arguments without_precompiled_header(const Arguments& flags, const Path& scratch) {
  Arguments result = without_precompiled_form(flags);
  for (Argument& flag : result) {
    if (flag.is({options::OPT_include}) && Path(flag.value).filename() == kCmakeHeader) {
      flag = parse_arguments({"-include", plain_copy(flag.value, scratch)}).front();
    }
  }
  return result;
}

void link_remaining_files(const ShadowTree& tree, const std::vector<Path>& included,
                          const Arguments& flags, const Toolchain& toolchain) {
  std::vector<Path> system_folders = toolchain.system_folders;
  for (const Argument& flag : only(flags, {options::OPT_isystem})) {
    system_folders.push_back(std::filesystem::absolute(flag.value));
  }
  for (const Path& file : included) {
    const auto holds_file = [&](const Path& folder) { return is_inside(file, folder); };
    if (std::ranges::none_of(system_folders, holds_file)) tree.link(file);
  }
}

Words shadow_flags(const ShadowTree& tree, const Arguments& flags) {
  Words words;
  Words last_resorts;
  for (const Argument& flag : flags) {
    const bool is_folder = flag.is({options::OPT_I, options::OPT_iquote});
    const bool is_file = flag.is({options::OPT_include, options::OPT_imacros});
    Path shadow = is_folder || is_file ? tree.path_of(flag.value) : Path();
    if (!exists(shadow)) {
      words = std::move(words) + flag.words;
      continue;
    }
    if (shadow.filename() == kPlainHeader) shadow = as_system_header(shadow);
    words.insert(words.end(), {flag.option.getPrefixedName().str(), shadow});
    // Not straight after its shadow, where #include_next would find the same header again.
    if (is_folder) last_resorts.insert(last_resorts.end(), {"-idirafter", flag.value});
  }
  // Earlier than the user's own maps, which take precedence and see the paths from #line.
  const Words maps = {"-ffile-prefix-map=" + tree.root().string() + "=",
                      "-ffile-prefix-map=" + tree.parts_folder().string() + "=dy2st-generated"};
  return maps + words + last_resorts;
}

}  // namespace dy2st::driver
