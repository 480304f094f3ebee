#include "tools/check/build/object.h"

#include <sys/stat.h>

#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "frontend/driver/dependencies.h"
#include "frontend/driver/invocation.h"
#include "frontend/driver/support/cache.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Process.h"

// An entry is the compiler's messages, a null character, and the object file.

namespace dy2st::checker {
namespace {

using namespace driver;

std::string without_folder(const std::string& text, const Path& folder) {
  return replace_all(text, folder.native(), kScratchName);
}

// Unlike the time of modification, this cannot be set back.
std::string last_change(const Path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "";
  return as_key({std::to_string(status.st_ino), std::to_string(status.st_ctim.tv_sec),
                 std::to_string(status.st_ctim.tv_nsec)});
}

std::string tools_key() {
  const Words compiler = chosen_compiler();
  Words parts = compiler + Words{last_change(find_program(compiler.front()))};
  // The compiler may be a script and its interpreter.
  for (const std::string& word : compiler) parts.push_back(last_change(word));
  return as_key(parts + Words{last_change(installation() / "bin/dy2st-c++"),
                              last_change(installation() / "libexec/dy2st-rewrite"),
                              llvm::sys::Process::GetEnv("DY2ST_STRICT_FRONTEND").value_or("")});
}

/// All that an object depends on. Only the preprocessor knows which headers it would find now, so
/// it is asked every time.
class Inputs {
 public:
  /// Nothing if they cannot be known.
  static std::optional<Inputs> find(const Words& command, const Path& folder) {
    const Path text = folder / "source.ii";
    const Path rule = folder / "source.d";
    // -v has the compiler give its version, its folders, and what -march=native stands for.
    const Words job = {"-v", "-E", "-o", text, "-MD", "-MT", "source", "-MF", rule};
    const Streams streams = {.output = "", .errors = folder / "preprocessor.log"};
    if (!run(command + job, streams).ok()) return std::nullopt;
    const std::string preprocessed = read_file(text);
    // The assembler would read a file of its own.
    if (preprocessed.find(".incbin") != std::string::npos) return std::nullopt;

    Words parts = command + Words{std::filesystem::current_path(), read_file(streams.errors),
                                  preprocessed, tools_key()};
    for (std::string& part : parts) part = without_folder(part, folder);
    return Inputs(as_key(parts), prerequisites(read_file(rule)));
  }

  /// Preprocessing drops columns and untaken branches, which messages and the rewriter still see.
  std::string key() const { return setting_ + contents_; }

  bool are_unchanged() const { return changes_ == read_changes() && contents_ == read_contents(); }

  /// `list` is from --dy2st-list-rewritten. Clang may read headers that the compiler does not, and
  /// where it failed, nothing says which.
  bool cover_the_rewriter(const Path& list) const {
    if (!includes_dy2st(files_)) return true;
    if (!exists(list)) return false;
    std::set<Path> known;
    for (const Path& file : files_) known.insert(weakly_canonical(file));
    const std::string names = read_file(list);
    return llvm::all_of(llvm::split(names, '\0'), [&](llvm::StringRef name) {
      return name.empty() || known.contains(name.str());
    });
  }

 private:
  Inputs(std::string setting, std::vector<Path> files)
      : setting_(std::move(setting)), files_(std::move(files)) {}

  Words read_changes() const {
    Words changes;
    for (const Path& file : files_) changes.push_back(last_change(file));
    return changes;
  }

  std::string read_contents() const {
    Words contents;
    for (const Path& file : files_) contents.push_back(read_file(file));
    return as_key(contents);
  }

  std::string setting_;
  std::vector<Path> files_;
  Words changes_ = read_changes();
  std::string contents_ = read_contents();
};

}  // namespace

Object compile_object(const Words& command, const Path& folder) {
  const Path object = folder / "source.o";
  const std::optional<jit::DiskCache> cache = build_cache();
  const std::optional<Inputs> inputs = cache ? Inputs::find(command, folder) : std::nullopt;
  if (const std::optional<std::string> entry = inputs ? cache->find(inputs->key()) : std::nullopt) {
    const auto [messages, code] = llvm::StringRef(*entry).split('\0');
    write_file(object, code);
    return {object, messages.str()};
  }

  const Path log = folder / "compiler.log";
  const Path list = folder / "rewritten.list";
  const Words job = {"-c", "-o", object, "--dy2st-list-rewritten=" + list.string()};
  const Exit exit = run(command + job, {.output = "", .errors = log});
  std::string messages = without_folder(read_file(log), folder);
  if (!exit.ok()) return {Path(), messages};
  std::erase(messages, '\0');
  if (inputs && inputs->cover_the_rewriter(list) && inputs->are_unchanged()) {
    cache->store(inputs->key(), messages + '\0' + read_file(object));
  }
  return {object, messages};
}

}  // namespace dy2st::checker
