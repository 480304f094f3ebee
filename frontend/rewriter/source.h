// The users' files as the parser saw them: their tokens after macro expansion, and their includes.
#pragma once

#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringSet.h>

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace dy2st::rewriter {

/// A half-open range of tokens.
struct Span {
  size_t begin = 0;
  size_t end = 0;

  bool empty() const { return begin >= end; }
  bool contains(Span other) const {
    return !other.empty() && begin <= other.begin && other.end <= end;
  }
};

class Source {
 public:
  struct Inclusion {
    clang::SourceLocation hash;
    clang::CharSourceRange name;
    clang::FileEntryRef file;
  };

  /// Call before parsing.
  explicit Source(clang::Preprocessor& preprocessor);

  const clang::SourceManager& manager() const { return preprocessor_.getSourceManager(); }
  /// Whether dy2st's headers were included. The rest is for after parsing.
  bool uses_library() const { return !library_folder_.empty(); }
  bool is_optimised() const { return preprocessor_.isMacroDefined("__OPTIMIZE__"); }
  bool is_user_code(clang::SourceLocation location) const;
  const std::vector<clang::FileID>& entered_files() const { return entered_; }
  const std::vector<Inclusion>& inclusions() const { return inclusions_; }

  /// Empty if the range has no tokens in a user's file.
  Span span(clang::SourceRange range) const;
  const clang::Token& token(size_t index) const { return tokens_[index]; }
  std::string spelling(size_t index) const { return preprocessor_.getSpelling(tokens_[index]); }
  /// Where the user typed a token; nothing if it comes from a macro's definition.
  std::optional<clang::SourceLocation> typed_at(clang::SourceLocation location) const;
  clang::PresumedLoc presumed(clang::SourceLocation location) const;

  /// Whether another compiler may preprocess this range differently.
  bool depends_on_compiler(clang::SourceRange range) const;

 private:
  class Watcher;

  clang::Preprocessor& preprocessor_;
  std::vector<clang::Token> tokens_;
  llvm::DenseMap<clang::SourceLocation, size_t> indices_;
  std::vector<clang::FileID> entered_;
  std::vector<Inclusion> inclusions_;
  std::string library_folder_;
  llvm::StringSet<> compiler_macros_;  // Defined under a test of the compiler.
  std::vector<clang::SourceLocation> compiler_tests_;
};

/// As a C++ string literal.
std::string quoted(llvm::StringRef text);

}  // namespace dy2st::rewriter
