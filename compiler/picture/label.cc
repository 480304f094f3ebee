#include "compiler/picture/label.h"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "llvm/Support/JSON.h"

namespace dy2st::picture {
namespace {

constexpr size_t kLongestRow = 100;
constexpr size_t kLongestSourceLine = 64;

/// Graphviz reads a label as XML, and then expands escapes such as \N in its text.
std::string escape(std::string_view bytes, size_t longest = kLongestRow) {
  std::string text(bytes);
  if (text.size() > longest) {
    const auto continues_character = [](unsigned char byte) { return (byte & 0xc0U) == 0x80; };
    while (longest > 0 && continues_character(text[longest])) --longest;
    text = text.substr(0, longest) + "…";
  }
  if (!llvm::json::isUTF8(text)) text = llvm::json::fixUTF8(text);
  std::ranges::replace_if(text, absl::ascii_iscntrl, ' ');
  text = absl::StrReplaceAll(text, {{"&", "&amp;"},
                                    {"<", "&lt;"},
                                    {">", "&gt;"},
                                    {"\"", "&quot;"},
                                    {"\\", "\\\\"},
                                    {"\uFFFE", "\uFFFD"},
                                    {"\uFFFF", "\uFFFD"}});
  // Its parser holds back closing brackets, and so would find nothing in an element of those alone.
  return text.starts_with(']') ? "&#93;" + text.substr(1) : text;
}

/// Graphviz refuses an empty element.
std::string coloured(const char* colour, const std::string& html) {
  return html.empty() ? "" : absl::StrCat("<font color=\"", colour, "\">", html, "</font>");
}

std::string wide_row(const std::string& html, const std::string& attributes = "") {
  return absl::StrCat(R"(<tr><td colspan="2" align="left")", attributes, ">", html, "</td></tr>\n");
}

std::vector<std::string> read_lines(const std::string& path) {
  std::vector<std::string> lines;
  std::error_code missing;
  if (!std::filesystem::is_regular_file(path, missing)) return lines;  // A pipe would block.
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    // After a quote, the slashes may be in a string.
    if (const size_t comment = line.find("//"); comment < line.find('"')) line.resize(comment);
    absl::StripAsciiWhitespace(&line);
    lines.push_back(std::move(line));
  }
  return lines;
}

}  // namespace

std::string_view Sources::line_at(const ir::Location& location) {
  const auto [file, is_new] = files_.try_emplace(location.file);
  std::vector<std::string>& lines = file->second;
  if (is_new) lines = read_lines(location.file);
  if (location.line < 1 || std::cmp_greater(location.line, lines.size())) return {};
  return lines[location.line - 1];
}

void Label::move_to(const ir::Location& location) {
  if (location.file.empty() || is_same_line(location, location_)) return;
  location_ = location;
  const std::string file = std::filesystem::path(location.file).filename();
  rows_ += wide_row(absl::StrCat(
      R"(<font face="Helvetica" point-size="10">)",
      coloured("#6e7781", absl::StrCat(escape(file), ":", location.line, "  ")),
      coloured("#0550ae", escape(sources_->line_at(location), kLongestSourceLine)), "</font>"));
}

void Label::add_row(std::string_view text, std::string_view type) {
  absl::StrAppend(&rows_, R"(<tr><td align="left">)", escape(text), R"(</td><td align="right">)",
                  coloured("#6e7781", type.empty() ? "" : " " + escape(type)), "</td></tr>\n");
}

void Label::add_heading(std::string_view text) {
  rows_ +=
      wide_row(absl::StrCat(R"(<font face="Helvetica" point-size="10">)", escape(text), "</font>"),
               R"( bgcolor="#eaeef2")");
}

std::string Label::html(std::string_view title, const char* colour) const {
  return absl::StrCat(
      R"(<<table border="1" cellborder="0" cellspacing="0" cellpadding="2" bgcolor="white" color=")",
      colour, "\">\n",
      wide_row(
          absl::StrCat(R"(<font face="Helvetica-Bold" color="white">)", escape(title), "</font>"),
          absl::StrCat(" bgcolor=\"", colour, "\"")),
      rows_, "</table>>");
}

}  // namespace dy2st::picture
