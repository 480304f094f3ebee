#include "frontend/rewriter/editor.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/Path.h>

#include <map>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "frontend/rewriter/hooks.h"
#include "frontend/rewriter/printer.h"
#include "frontend/rewriter/survey.h"

namespace dy2st::rewriter {
namespace {

using absl::StrCat;
using clang::FileEntry;
using clang::SourceLocation;

constexpr llvm::StringRef kByteOrderMark = "\xEF\xBB\xBF";
/// A part is a system header, so that the user's warnings are not applied to generated code.
constexpr const char* kPartHeader = "#pragma GCC system_header\n";

class Editor {
 public:
  Editor(Unit& unit, const Request& request)
      : unit_(unit), manager_(unit.source.manager()), request_(request) {}

  Rewritten run() {
    for (const clang::FileID id : unit_.source.entered_files()) {
      if (unit_.source.is_user_code(manager_.getLocForStartOfFile(id))) {
        files_.insert({manager_.getFileEntryForID(id), {id}});
      }
    }
    const Survey found = survey(unit_);
    enrol_stored(found);
    add_hooks(found);
    const clang::FileID main = manager_.getMainFileID();
    std::string ending;
    for (const auto& [name, text] : {std::pair("symbols.h", enrol_symbols(unit_, found)),
                                     std::pair("addresses.h", enrol_addresses(unit_, found))}) {
      if (text.empty() || request_.rejected_parts.contains(name)) continue;
      ending += include(name, "the list of staged functions", text);
    }
    // The blank line ends a comment or a continued line.
    if (!ending.empty()) insert(manager_.getLocForEndOfFile(main), "\n" + ending);
    include_support();
    for (auto& [entry, file] : files_) result_.files.push_back(finish(*entry, file));
    return std::move(result_);
  }

 private:
  using Position = std::pair<const FileEntry*, unsigned>;
  struct File {
    clang::FileID id;
    std::map<unsigned, std::string> insertions = {};
    std::string macros = {};
  };

  Position position(SourceLocation location) const {
    const auto [id, offset] = manager_.getDecomposedLoc(location);
    return {manager_.getFileEntryForID(id), offset};
  }

  void insert(SourceLocation location, const std::string& text) {
    const auto [entry, offset] = position(location);
    files_.find(entry)->second.insertions[offset] += text;
  }

  std::string line_marker(SourceLocation location) const {
    const clang::PresumedLoc where = manager_.getPresumedLoc(location);
    return StrCat("#line ", where.getLine(), " ", quoted(where.getFilename()), "\n");
  }

  std::string include(const std::string& name, const std::string& subject,
                      const std::string& text) {
    result_.parts[name] = StrCat("// ", subject, "\n", kPartHeader, text, "\n");
    return StrCat("\n#include \"", request_.parts_folder, "/", name, "\"\n");
  }

  void enrol_stored(const Survey& found) {
    // In a template, one instantiation without a staged call spoils the place for all.
    std::map<Position, std::vector<Survey::Stored>> places;
    for (const Survey::Stored& stored : found.stored) {
      const auto first = unit_.source.typed_at(stored.argument->getBeginLoc());
      const auto last = unit_.source.typed_at(stored.argument->getEndLoc());
      if (first && last && position(*first).first == position(*last).first &&
          !unit_.span(stored.argument).empty()) {
        places[position(*first)].push_back(stored);
      }
    }

    for (const auto& [where, uses] : places) {
      if (!std::ranges::all_of(uses, &Survey::Stored::is_staged)) continue;
      const bool is_pure = std::ranges::all_of(uses, &Survey::Stored::is_pure);
      const std::string opening = kStaged + (is_pure ? "enrolled<true>(" : "enrolled<false>(");
      for (const Survey::Stored& use : uses) {
        const Span span = unit_.span(use.argument);
        unit_.additions[span.begin].before = opening;
        unit_.additions[span.end - 1].after = ")";
      }
      const clang::Token& last = unit_.source.token(unit_.span(uses[0].argument).end - 1);
      insert(*unit_.source.typed_at(uses[0].argument->getBeginLoc()), " " + opening);
      insert(unit_.source.typed_at(last.getLocation())->getLocWithOffset(last.getLength()), ")");
    }
  }

  void add_hooks(const Survey& found) {
    llvm::MapVector<Position, Hook> hooks;
    for (const clang::FunctionDecl* function : found.functions) {
      const SourceLocation brace = function->getBody()->getBeginLoc();
      Hook& hook = hooks[position(*unit_.source.typed_at(brace))];
      hook.functions.push_back(function);
      hook.is_in_macro = brace.isMacroID();
    }
    std::vector<std::optional<std::string>> texts(hooks.size());
    const auto text_of = [&](size_t index) {
      if (!texts[index]) texts[index] = hook_text((hooks.begin() + index)->second);
      return *texts[index];
    };
    for (size_t index = 0; auto& [where, hook] : hooks) {
      hook.frame = StrCat("dy2st_", index);
      hook.is_rejected = request_.rejected_parts.contains(hook.frame + ".h");
      for (const clang::FunctionDecl* function : hook.functions) {
        unit_.additions[unit_.span(function->getBody()).begin].hook = [&, index] {
          return text_of(index);
        };
      }
      ++index;
    }
    for (size_t index = 0; const auto& [where, hook] : hooks) {
      insert(
          unit_.source.typed_at(hook.functions[0]->getBody()->getBeginLoc())->getLocWithOffset(1),
          text_of(index++));
    }
    unit_.additions.clear();
  }

  /// What goes after the opening brace. No directive can stand in a macro's argument, so there it
  /// is the name of a macro.
  std::string hook_text(const Hook& hook) {
    const SourceLocation brace =
        *unit_.source.typed_at(hook.functions[0]->getBody()->getBeginLoc());
    const std::string code = print_hook(unit_, hook);
    const std::string name = hook.frame + ".h";
    const clang::PresumedLoc where = manager_.getPresumedLoc(brace);
    const std::string subject =
        StrCat("the staged copy of ", display_name(hook.functions[0]), " at ",
               llvm::sys::path::filename(where.getFilename()).str(), ":", where.getLine());
    if (!hook.is_in_macro)
      return include(name, subject, line_marker(brace) + code) + line_marker(brace);
    files_.find(position(brace).first)->second.macros +=
        include(name, subject, StrCat("#define ", hook.frame, "_hook ", code));
    return StrCat(" ", hook.frame, "_hook ");
  }

  /// Includes dy2st's staged API in each file that no user's file includes: just before its first
  /// include, so that the macros defined above that still apply to the standard library.
  void include_support() {
    for (auto& [entry, file] : files_) {
      if (unit_.source.is_user_code(manager_.getIncludeLoc(file.id))) continue;
      SourceLocation at = manager_.getLocForStartOfFile(file.id).getLocWithOffset(start_of(file));
      const auto first = std::ranges::find(
          unit_.source.inclusions(), file.id,
          [&](const Source::Inclusion& inclusion) { return manager_.getFileID(inclusion.hash); });
      if (first != unit_.source.inclusions().end() &&
          (file.insertions.empty() ||
           position(first->hash).second < file.insertions.begin()->first)) {
        at = first->hash;
      }
      insert(at, "\nextern \"C++\" {\n#include <dy2st/staged/staged.h>\n}\n" + line_marker(at));
    }
  }

  int start_of(const File& file) const {
    return manager_.getBufferData(file.id).starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  }

  static std::string path_of(const FileEntry& entry) { return entry.tryGetRealPathName().str(); }

  UserFile finish(const FileEntry& entry, const File& file) const {
    // Each include is found again as the text grows around it.
    std::map<unsigned, Include> includes;
    for (const Source::Inclusion& inclusion : unit_.source.inclusions()) {
      const clang::CharSourceRange name = manager_.getExpansionRange(inclusion.name);
      if (position(inclusion.hash).first != &entry ||
          !files_.contains(&inclusion.file.getFileEntry())) {
        continue;
      }
      const llvm::StringRef text =
          clang::Lexer::getSourceText(name, manager_, unit_.context.getLangOpts());
      includes[position(name.getBegin()).second] = {0, text.size(),
                                                    path_of(inclusion.file.getFileEntry())};
    }
    const llvm::StringRef text = manager_.getBufferData(file.id);
    const std::string start = line_marker(manager_.getLocForStartOfFile(file.id));
    UserFile edited{path_of(entry), start + (file.macros.empty() ? "" : file.macros + start), {}};
    auto next_include = includes.begin();
    size_t copied = start_of(file);
    const auto copy_until = [&](size_t end) {
      for (; next_include != includes.end() && next_include->first < end; ++next_include) {
        edited.includes.emplace_back(next_include->second).offset =
            edited.text.size() + next_include->first - copied;
      }
      edited.text += text.slice(copied, end);
      copied = end;
    };
    for (const auto& [offset, insertion] : file.insertions) {
      copy_until(offset);
      edited.text += insertion;
    }
    copy_until(text.size());
    return edited;
  }

  Unit& unit_;
  const clang::SourceManager& manager_;
  const Request& request_;
  llvm::MapVector<const FileEntry*, File> files_;
  Rewritten result_;
};

}  // namespace

Rewritten edit(Unit& unit, const Request& request) { return Editor(unit, request).run(); }

}  // namespace dy2st::rewriter
