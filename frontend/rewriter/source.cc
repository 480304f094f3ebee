#include "frontend/rewriter/source.h"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <memory>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"

namespace dy2st::rewriter {

using clang::SourceLocation;
using clang::SourceRange;

namespace {

constexpr const char* kLibraryMark = "dy2st/handle.h";

std::optional<llvm::StringRef> library_folder_of(llvm::StringRef real_path) {
  if (!real_path.ends_with(absl::StrCat("/", kLibraryMark))) return std::nullopt;
  return real_path.rsplit("handle.h").first;
}

/// Where an `#include <...>` of that header would lead, or "".
std::string search_for_library(clang::HeaderSearch& search) {
  const clang::OptionalFileEntryRef file =
      search.LookupFile(kLibraryMark, {}, /*isAngled=*/true, nullptr, nullptr, {}, nullptr, nullptr,
                        nullptr, nullptr, nullptr, nullptr);
  llvm::SmallString<128> path;
  if (!file || llvm::sys::fs::real_path(file->getName(), path)) return "";
  return library_folder_of(path).value_or("").str();
}

}  // namespace

class Source::Watcher : public clang::PPCallbacks {
 public:
  explicit Watcher(Source& source) : source_(source), manager_(source.manager()) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        SourceLocation /*location*/) override {
    const clang::OptionalFileEntryRef entry = manager_.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry) return;
    source_.entered_.push_back(file);
    const llvm::StringRef path = entry->getFileEntry().tryGetRealPathName();
    if (const auto folder = library_folder_of(path)) source_.library_folder_ = *folder;
  }

  void InclusionDirective(SourceLocation hash, const clang::Token& /*token*/,
                          llvm::StringRef /*name*/, bool /*angled*/, clang::CharSourceRange range,
                          clang::OptionalFileEntryRef file, llvm::StringRef /*search_path*/,
                          llvm::StringRef /*relative_path*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    if (file && !manager_.isInSystemHeader(hash))
      source_.inclusions_.push_back({hash, range, *file});
  }

  void If(SourceLocation at, SourceRange condition, ConditionValueKind /*value*/) override {
    open(at, text(condition));
  }
  void Ifdef(SourceLocation at, const clang::Token& name,
             const clang::MacroDefinition& /*macro*/) override {
    open(at, name.getIdentifierInfo()->getName());
  }
  void Ifndef(SourceLocation at, const clang::Token& name,
              const clang::MacroDefinition& macro) override {
    Ifdef(at, name, macro);
  }
  void Elif(SourceLocation at, SourceRange condition, ConditionValueKind /*value*/,
            SourceLocation /*opening*/) override {
    if (manager_.isInSystemHeader(at) || !tests_compiler(text(condition))) return;
    open_.back() = true;
    source_.compiler_tests_.push_back(at);
  }

  void Endif(SourceLocation at, SourceLocation opening) override {
    if (manager_.isInSystemHeader(at) || open_.empty()) return;
    const bool was_test = open_.back();
    open_.pop_back();
    if (!was_test) return;
    // Read from the text, to include the branches that Clang skipped.
    static const llvm::Regex kDefinition("#[ \t]*(define|undef)[ \t]+([A-Za-z0-9_]+)");
    llvm::SmallVector<llvm::StringRef> groups;
    for (llvm::StringRef rest = text({opening, at}); kDefinition.match(rest, &groups);
         rest = rest.substr(groups[0].end() - rest.begin())) {
      source_.compiler_macros_.insert(groups[2]);
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                    SourceRange range, const clang::MacroArgs* /*arguments*/) override {
    if (is_compiler_macro(name.getIdentifierInfo()->getName())) {
      source_.compiler_tests_.push_back(manager_.getExpansionLoc(range.getBegin()));
    }
  }

 private:
  llvm::StringRef text(SourceRange range) const {
    return clang::Lexer::getSourceText(manager_.getExpansionRange(range), manager_,
                                       source_.preprocessor_.getLangOpts());
  }

  bool is_compiler_macro(llvm::StringRef name) const {
    return name.starts_with("__clang") || name.starts_with("__GNUC") || name == "__GNUG__" ||
           name == "__llvm__" || name == "__VERSION__" || name == "__COUNTER__" ||
           (name.starts_with("__has_") && name != "__has_include") ||
           source_.compiler_macros_.contains(name);
  }

  bool tests_compiler(llvm::StringRef condition) const {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(condition, words, " \t\r\n\\()!&|<>=+-*/,");
    return std::ranges::any_of(words,
                               [&](llvm::StringRef word) { return is_compiler_macro(word); });
  }

  void open(SourceLocation at, llvm::StringRef condition) {
    if (manager_.isInSystemHeader(at)) return;
    open_.push_back(tests_compiler(condition));
    if (open_.back()) source_.compiler_tests_.push_back(at);
  }

  Source& source_;
  const clang::SourceManager& manager_;
  std::vector<bool> open_;
};

Source::Source(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {
  // What is precompiled is never entered.
  if (!preprocessor.getPreprocessorOpts().ImplicitPCHInclude.empty()) {
    library_folder_ = search_for_library(preprocessor.getHeaderSearchInfo());
  }
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this));
  preprocessor.setTokenWatcher([this](const clang::Token& token) {
    if (token.isAnnotation() ||
        manager().isInSystemHeader(manager().getExpansionLoc(token.getLocation()))) {
      return;
    }
    indices_.try_emplace(token.getLocation(), tokens_.size());
    tokens_.push_back(token);
  });
}

bool Source::is_user_code(SourceLocation location) const {
  location = manager().getExpansionLoc(location);
  if (location.isInvalid() || manager().isInSystemHeader(location)) return false;
  const clang::FileEntry* file = manager().getFileEntryForID(manager().getFileID(location));
  return file != nullptr && !file->tryGetRealPathName().starts_with(library_folder_);
}

Span Source::span(SourceRange range) const {
  const auto find = [&](SourceLocation location) {
    auto it = indices_.find(location);
    if (it != indices_.end() || location.isInvalid()) return it;
    // The parser splits the `>>` that ends two template argument lists.
    it = indices_.find(location.getLocWithOffset(-1));
    if (it != indices_.end() || !location.isMacroID()) return it;
    return indices_.find(manager().getImmediateExpansionRange(location).getBegin());
  };
  const auto first = find(range.getBegin());
  const auto last = find(range.getEnd());
  if (first == indices_.end() || last == indices_.end()) return {};
  return {first->second, last->second + 1};
}

std::optional<SourceLocation> Source::typed_at(SourceLocation location) const {
  while (location.isMacroID()) {
    if (!manager().isMacroArgExpansion(location)) return std::nullopt;
    location = manager().getImmediateSpellingLoc(location);
  }
  return is_user_code(location) ? std::optional(location) : std::nullopt;
}

clang::PresumedLoc Source::presumed(SourceLocation location) const {
  return manager().getPresumedLoc(manager().getFileLoc(location));
}

bool Source::depends_on_compiler(SourceRange range) const {
  const SourceRange text = manager().getExpansionRange(range).getAsRange();
  return std::ranges::any_of(compiler_tests_, [&](SourceLocation test) {
    return text.getBegin() <= test && test <= text.getEnd();
  });
}

std::string quoted(llvm::StringRef text) {
  return absl::StrCat("\"", absl::CEscape({text.data(), text.size()}), "\"");
}

}  // namespace dy2st::rewriter
