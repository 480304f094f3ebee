#include "tools/check/doctest/output.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <span>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace dy2st::checker {
namespace {

using Text = absl::string_view;

/// A number, or any one character but white space.
struct Token {
  Text text;
  bool is_float = false;
  // Where a stated number touches a `...`, it is only a part, as in "3.14...".
  bool may_start_earlier = false;
  bool may_end_later = false;
};
using Tokens = std::vector<Token>;

Token first_token(Text text) {
  size_t end = 0;
  const auto take = [&](Text characters) {
    const bool is_there = end < text.size() && absl::StrContains(characters, text[end]);
    end += is_there ? 1 : 0;
    return is_there;
  };
  const auto take_digits = [&] {
    const size_t start = end;
    while (end < text.size() && absl::ascii_isdigit(text[end])) ++end;
    return end > start;
  };
  take("+-");
  const bool has_whole_part = take_digits();
  const bool has_point = take(".");
  if (!take_digits() && !has_whole_part) return {text.substr(0, 1)};
  const size_t before_exponent = end;
  if (take("eE")) {
    take("+-");
    if (!take_digits()) end = before_exponent;
  }
  return {text.substr(0, end), has_point || end > before_exponent};
}

Tokens tokens_of(Text text) {
  Tokens tokens;
  while (!(text = absl::StripLeadingAsciiWhitespace(text)).empty()) {
    text.remove_prefix(tokens.emplace_back(first_token(text)).text.size());
  }
  return tokens;
}

/// The tokens before, between and after the ellipses.
std::vector<Tokens> stretches_of(Text text) {
  std::vector<Tokens> stretches;
  for (bool is_last = false; !is_last;) {
    size_t end = text.find("...");
    is_last = end == Text::npos;
    // Of more than three dots, the first ones end a number or a sentence.
    while (!is_last && absl::StartsWith(text.substr(end + 1), "...")) ++end;
    const Text stretch = text.substr(0, end);
    Tokens tokens = tokens_of(stretch);
    if (!tokens.empty()) {
      tokens.front().may_start_earlier =
          !stretches.empty() && !absl::ascii_isspace(stretch.front());
      tokens.back().may_end_later = !is_last && !absl::ascii_isspace(stretch.back());
    }
    stretches.push_back(std::move(tokens));
    if (!is_last) text.remove_prefix(end + 3);
  }
  return stretches;
}

bool is_match(const Token& stated, const Token& printed, const parity::Tolerance& tolerance) {
  if (stated.text == printed.text) return true;
  // An exponent is not among the digits that one may leave out.
  if (stated.may_end_later && absl::StartsWith(printed.text, stated.text) &&
      printed.text.find_first_of("eE", stated.text.size()) == Text::npos) {
    return true;
  }
  if (stated.may_start_earlier && absl::EndsWith(printed.text, stated.text)) return true;
  if (!stated.is_float || !printed.is_float) return false;
  const auto value = [](Text text) { return std::strtod(std::string(text).c_str(), nullptr); };
  const double wanted = value(stated.text);
  const double allowed = wanted == 0 ? tolerance.atol : tolerance.rtol * std::abs(wanted);
  return std::isfinite(wanted) && std::abs(value(printed.text) - wanted) <= allowed;
}

}  // namespace

bool output_matches(const std::string& stated, const std::string& printed,
                    const parity::Tolerance& tolerance) {
  const auto alike = [&](const Token& have, const Token& want) {
    return is_match(want, have, tolerance);
  };
  const std::vector<Tokens> stretches = stretches_of(stated);
  const Tokens tokens = tokens_of(printed);
  const Tokens& head = stretches.front();
  const Tokens& tail = stretches.back();
  std::span<const Token> rest = tokens;
  if (stretches.size() == 1) return std::ranges::equal(rest, head, alike);
  if (head.size() + tail.size() > rest.size() ||
      !std::ranges::equal(rest.first(head.size()), head, alike) ||
      !std::ranges::equal(rest.last(tail.size()), tail, alike)) {
    return false;
  }
  rest = rest.subspan(head.size(), rest.size() - head.size() - tail.size());
  for (const Tokens& stretch : std::span(stretches).subspan(1, stretches.size() - 2)) {
    const auto found = std::ranges::search(rest, stretch, alike);
    if (found.size() != stretch.size()) return false;
    rest = {found.end(), rest.end()};
  }
  return true;
}

std::string output_diff(const std::string& stated, const std::string& printed,
                        const parity::Tolerance& tolerance) {
  constexpr size_t kMostLines = 200;
  constexpr size_t kLongestLine = 1000;
  const auto lines_of = [](const std::string& text) {
    std::vector<std::string> lines = absl::StrSplit(text, '\n', absl::SkipWhitespace());
    return lines;
  };
  const std::vector<std::string> old_lines = lines_of(stated);
  const std::vector<std::string> new_lines = lines_of(printed);
  const auto is_same = [&](size_t i, size_t j) {
    return output_matches(old_lines[i], new_lines[j], tolerance);
  };
  // A long output is shown from just before its first difference.
  size_t first = 0;
  while (first < std::min(old_lines.size(), new_lines.size()) && is_same(first, first)) ++first;
  first -= std::min<size_t>(first, 3);
  const size_t rows = std::min(old_lines.size() - first, kMostLines);
  const size_t columns = std::min(new_lines.size() - first, kMostLines);

  // The most lines that the two can share from each pair of lines on.
  std::vector shared(rows + 1, std::vector<size_t>(columns + 1));
  for (size_t i = rows; i-- > 0;) {
    for (size_t j = columns; j-- > 0;) {
      shared[i][j] = is_same(first + i, first + j) ? shared[i + 1][j + 1] + 1
                                                   : std::max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  std::string diff = first > 0 ? "\n  (earlier lines agree)" : "";
  const auto add = [&](const char* mark, const std::string& line) {
    absl::StrAppend(&diff, "\n", mark, line.substr(0, kLongestLine),
                    line.size() > kLongestLine ? " (and more)" : "");
  };
  for (size_t i = 0, j = 0; i < rows || j < columns;) {
    if (i < rows && j < columns && is_same(first + i, first + j)) {
      add("  ", new_lines[first + j++]);
      ++i;
    } else if (j == columns || (i < rows && shared[i + 1][j] >= shared[i][j + 1])) {
      add("- ", old_lines[first + i++]);
    } else {
      add("+ ", new_lines[first + j++]);
    }
  }
  if (first + rows < old_lines.size() || first + columns < new_lines.size())
    add("  ", "(and more lines)");
  return diff.substr(std::min<size_t>(diff.size(), 1));
}

}  // namespace dy2st::checker
