#include "tools/check/doctest/document.h"

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "tools/selection/plain_text.h"

namespace dy2st::checker {
namespace {

namespace fs = std::filesystem;
using Text = absl::string_view;

bool has_ending(const fs::path& file, std::initializer_list<Text> endings) {
  return std::ranges::count(endings, absl::AsciiStrToLower(file.extension().string())) > 0;
}

size_t span_of(Text text, Text characters) {
  return std::min(text.find_first_not_of(characters), text.size());
}

/// A line of three or more backticks or tildes, perhaps in a list or a quotation.
struct Fence {
  static std::optional<Fence> read(Text line) {
    const size_t margin = span_of(line, " \t>-*+.)0123456789");
    const Text rest = line.substr(margin);
    const Text marks = rest.substr(0, span_of(rest, absl::StartsWith(rest, "~") ? "~" : "`"));
    const Text label = rest.substr(marks.size());
    if (marks.size() < 3 || (marks[0] == '`' && absl::StrContains(label, '`'))) return std::nullopt;
    return Fence{
        line.substr(0, margin), marks,
        absl::StrSplit(absl::AsciiStrToLower(label), absl::ByAnyChar(" \t,"), absl::SkipEmpty())};
  }

  bool is_closed_by(Text line) const {
    const Text text = absl::StripAsciiWhitespace(inside(line));
    return text.size() >= marks.size() && span_of(text, marks) == text.size();
  }
  /// A line of the block, without the margin that the fence has too.
  Text inside(Text line) const {
    const Text blanks = absl::StrContains(margin, '>') ? " \t>" : " \t";
    return line.substr(std::min(margin.size(), span_of(line, blanks)));
  }
  bool is_cpp() const {
    return !words.empty() &&
           (words[0] == "cpp" || words[0] == "c++" || words[0] == "cxx" || words[0] == "cc");
  }
  bool opens_example() const { return is_cpp() && std::ranges::count(words, "doctest") > 0; }
  bool is_misspelled_example() const {
    const auto is_near = [](Text word) { return absl::StrContains(word, "doctest"); };
    return !words.empty() &&
           (is_near(words[0]) || (is_cpp() && std::ranges::any_of(words, is_near)));
  }
  /// As a page about doctests does.
  bool may_quote(const Fence& inner) const {
    return (marks[0] == inner.marks[0] && marks.size() > inner.marks.size()) ||
           (!words.empty() && (words[0] == "markdown" || words[0] == "md"));
  }
  bool opens_output() const { return !words.empty() && words[0] == "output"; }

  Text margin;
  Text marks;
  std::vector<std::string> words;
};

/// That of a line of documentation: `///`, `//!`, or the star of a block comment.
bool consume_comment_mark(Text& line) {
  return absl::ConsumePrefix(&line, "///") || absl::ConsumePrefix(&line, "/**") ||
         absl::ConsumePrefix(&line, "/*!") || absl::ConsumePrefix(&line, "//!") ||
         (!absl::StartsWith(line, "*/") && absl::ConsumePrefix(&line, "*"));
}

class Reader {
 public:
  explicit Reader(const fs::path& file) : file_(file) {}

  void read(Text line, int number) {
    if (!fence_) return read_prose(line, number);
    if (fence_->is_closed_by(line)) return fence_.reset();
    if (const auto inner = Fence::read(line); inner && inner->opens_example()) {
      if (!fence_->may_quote(*inner))
        fail(fence_line_, "this fenced block is never closed, and hides an example");
      hides_example_ = true;
    }
    if (block_ != nullptr) absl::StrAppend(block_, fence_->inside(line), "\n");
  }

  /// At the end of the file, or of a comment.
  void end_text() {
    // Otherwise it may only be a row of tildes under a comment's title.
    if (fence_ && (block_ != nullptr || hides_example_))
      fail(fence_line_, "this fenced block is never closed");
    fence_.reset();
    awaits_output_ = false;
  }

  std::vector<Example> examples;

 private:
  void read_prose(Text line, int number) {
    fence_ = Fence::read(line);
    if (!fence_) {
      const size_t level = span_of(line, "#");
      if (level > 0 && absl::StartsWith(line.substr(level), " ")) {
        title_ = absl::StripAsciiWhitespace(line.substr(level));
        awaits_output_ = false;
      }
      return;
    }
    fence_line_ = number;
    hides_example_ = false;
    block_ = nullptr;
    if (fence_->opens_example()) {
      examples.push_back({std::string(title_), number, ""});
      block_ = &examples.back().code;
    } else if (fence_->opens_output() && awaits_output_) {
      block_ = &examples.back().output;
    } else if (fence_->is_misspelled_example()) {
      fail(number, "this block would not run; mark an example as `cpp doctest`");
    }
    if (fence_->is_cpp() || fence_->opens_output()) awaits_output_ = fence_->opens_example();
  }

  [[noreturn]] void fail(int line, const char* complaint) const {
    throw std::runtime_error(absl::StrCat(file_.string(), ":", line, ": ", complaint));
  }

  const fs::path& file_;
  Text title_ = "example";
  std::optional<Fence> fence_;
  int fence_line_ = 0;
  std::string* block_ = nullptr;
  bool awaits_output_ = false;
  bool hides_example_ = false;
};

}  // namespace

bool is_cpp_file(const fs::path& file) {
  return has_ending(file, {".h", ".hh", ".hpp", ".hxx", ".cc", ".cpp", ".cxx"});
}

bool is_document(const fs::path& file) {
  return is_cpp_file(file) || has_ending(file, {".md", ".markdown"});
}

std::vector<fs::path> documents_in(const fs::path& path) {
  if (!is_directory(path)) return {path};
  std::vector<fs::path> documents;
  for (fs::recursive_directory_iterator entry(path), end; entry != end; ++entry) {
    const fs::path& found = entry->path();
    if (found.filename().string().starts_with('.') || exists(found / "CMakeCache.txt")) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && is_document(found)) {
      documents.push_back(found.lexically_normal());
    }
  }
  std::ranges::sort(documents);
  return documents;
}

std::vector<Example> find_examples(const fs::path& file, const std::string& text) {
  const std::string plain = selection::plain_text(file, text);
  const bool is_code = is_cpp_file(file);
  Reader reader(file);
  int number = 0;
  for (Text line : absl::StrSplit(plain, '\n')) {
    ++number;
    if (is_code) line = absl::StripLeadingAsciiWhitespace(line);
    if (is_code && !consume_comment_mark(line)) {
      reader.end_text();
    } else {
      reader.read(is_code ? absl::StripPrefix(line, " ") : line, number);
    }
  }
  reader.end_text();
  return std::move(reader.examples);
}

}  // namespace dy2st::checker
