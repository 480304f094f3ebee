// Gives each user function of a translation unit its staged copy.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace dy2st::rewriter {

struct Request {
  std::string source;
  /// The flags that affect parsing, Clang's resource folder among them.
  std::vector<std::string> flags;
  /// One of dy2st's headers, from `precompile`, to read before the source. May be empty.
  std::string precompiled;
  /// The folder in which dy2st/ is now, for precompiled headers.
  std::string library_headers;
  /// Where `Rewritten::parts` will be written: edited files include them by absolute path.
  std::string parts_folder;
  /// False where the build's compiler may preprocess differently from Clang.
  bool compiler_is_clang = false;
  /// Names of parts that did not compile. Their functions get no staged copy.
  std::set<std::string> rejected_parts;
};

/// An `#include` in a user's file that names another user's file.
struct Include {
  size_t offset;  // Of the name with its quotes or angle brackets, in `UserFile::text`.
  size_t length;
  std::string resolved;  // The absolute path of the file it found.
};

/// A file of the translation unit that is neither a system header nor one of dy2st's.
struct UserFile {
  std::string path;  // Absolute.
  /// Edited, with no byte-order mark. It starts with a `#line`, and every line keeps its number and
  /// the file name that the compiler would have used.
  std::string text;
  std::vector<Include> includes;
};

struct Rewritten {
  /// Every user file, edited or not; the source comes first. Empty if dy2st is not included.
  std::vector<UserFile> files;
  /// The staged copies, by file name. Each starts with a `// ` line that says what it is.
  std::map<std::string, std::string> parts;
};

/// Gives nothing if Clang reports errors, which are then in `diagnostics`.
std::optional<Rewritten> rewrite(const Request& request, std::string& diagnostics);

/// Precompiles `request.source`, a header as `#include <...>` names it.
bool precompile(const Request& request, const std::string& output);

}  // namespace dy2st::rewriter
