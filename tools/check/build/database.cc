// Reads a file's flags from a compile_commands.json.
#include <algorithm>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "frontend/driver/arguments.h"
#include "llvm/Support/JSON.h"
#include "tools/check/build/build.h"

namespace dy2st::checker {
namespace {

using namespace driver;
using namespace options;
namespace json = llvm::json;

struct Entry {
  std::string directory;
  std::string file;
  std::string command;
  Words arguments;
};

bool fromJSON(const json::Value& value, Entry& entry, json::Path path) {
  json::ObjectMapper fields(value, path);
  return fields && fields.map("directory", entry.directory) && fields.map("file", entry.file) &&
         fields.mapOptional("arguments", entry.arguments) &&
         (!entry.arguments.empty() || fields.map("command", entry.command));
}

std::vector<Entry> read_entries(const Path& database) {
  const std::string contents = read_file(database);
  llvm::StringRef text = contents;
  text.consume_front("\xEF\xBB\xBF");
  auto entries = json::parse<std::vector<Entry>>(text, "entries");
  if (!entries) {
    throw std::runtime_error(database.string() + " is not a compilation database: " +
                             llvm::toString(entries.takeError()));
  }
  return std::move(*entries);
}

// The launcher and the compiler are read as inputs.
bool belongs_to_that_build(const Argument& argument) {
  constexpr const char* kPrefixes[] = {"--dy2st-",         "-Winvalid-pch", "-fpch-",
                                       "-fmodule-mapper=", "-fmodules-ts",  "-fdeps-"};
  return argument.is({OPT_INPUT, OPT__DASH_DASH, OPT_o, OPT_c, OPT_S, OPT_M_Group,
                      OPT_save_temps_EQ, OPT__serialize_diags}) ||
         std::ranges::any_of(kPrefixes,
                             [&](const char* text) { return argument.words[0].starts_with(text); });
}

Words with_absolute_path(const Argument& flag, const Path& folder) {
  const Path path = folder / flag.value;
  // `-I=dir` is under the sysroot, and `-include` searches on where the file is not in the folder.
  const bool is_relative_to_folder =
      flag.is({OPT_include, OPT_imacros})
          ? exists(path)
          : flag.is({OPT_I, OPT_iquote, OPT_isystem, OPT_idirafter, OPT_iprefix, OPT_isysroot,
                     OPT__sysroot_EQ, OPT_B, OPT_L}) &&
                !flag.value.starts_with('=');
  Words words = flag.words;
  if (is_relative_to_folder) {
    words.back().replace(words.back().size() - flag.value.size(), flag.value.size(), path);
  }
  return words;
}

Words flags_of(const Entry& entry, const Path& folder) {
  const Words command = entry.arguments.empty() ? split_words(entry.command) : entry.arguments;
  Words flags;
  for (const Argument& flag :
       without_precompiled_form(parse_arguments(expand_response_files(command, folder)))) {
    if (!belongs_to_that_build(flag)) flags = std::move(flags) + with_absolute_path(flag, folder);
  }
  return flags;
}

}  // namespace

Words flags_from_database(const Path& database, const Path& file) {
  const Path path = is_directory(database) ? database / "compile_commands.json" : database;
  for (const Entry& entry : read_entries(path)) {
    const Path folder = absolute(path).parent_path() / entry.directory;
    std::error_code missing;
    if (equivalent(folder / entry.file, file, missing)) return flags_of(entry, folder);
  }
  throw std::runtime_error(path.string() + " has no entry for " + file.string());
}

}  // namespace dy2st::checker
