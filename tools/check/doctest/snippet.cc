#include "tools/check/doctest/snippet.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace dy2st::checker {
namespace {

using Text = absl::string_view;
using Tokens = std::span<const Text>;

bool is_word_character(char c) {
  return absl::ascii_isalnum(c) || c == '_' || !absl::ascii_isascii(c);
}

bool is_among(Text word, std::initializer_list<Text> words) {
  return std::ranges::count(words, word) > 0;
}

size_t length_through(Text text, Text ending, size_t from) {
  const size_t place = text.find(ending, from);
  return place == Text::npos ? text.size() : place + ending.size();
}

/// Up to the first `last` that no backslash stands before.
size_t length_unescaped(Text text, char last) {
  size_t end = 1;
  while (end < text.size() && text[end] != last) end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

/// Of a comment, a directive, a literal, a word or one character.
size_t token_length(Text text) {
  if (absl::StartsWith(text, "//") || text[0] == '#') return length_unescaped(text, '\n');
  if (absl::StartsWith(text, "/*")) return length_through(text, "*/", 2);
  if (text[0] == '"' || text[0] == '\'') return length_unescaped(text, text[0]);
  const bool is_number = absl::ascii_isdigit(text[0]);
  size_t end = 0;
  while (end < text.size() && (is_word_character(text[end]) || (is_number && text[end] == '\'')))
    ++end;
  if (is_among(text.substr(0, end + 1), {"R\"", "u8R\"", "LR\""})) {
    const Text delimiter = text.substr(end + 1, text.find('(') - end - 1);
    return length_through(text, absl::StrCat(")", delimiter, "\""), end);
  }
  return std::max<size_t>(end, 1);
}

std::vector<Text> tokens_of(Text code) {
  std::vector<Text> tokens;
  while (!(code = absl::StripLeadingAsciiWhitespace(code)).empty()) {
    const Text token = code.substr(0, token_length(code));
    if (!absl::StartsWith(token, "//") && !absl::StartsWith(token, "/*")) tokens.push_back(token);
    code.remove_prefix(token.size());
  }
  return tokens;
}

/// A directive, declaration or statement that no bracket encloses.
struct Item {
  enum class Kind : uint8_t { kInclude, kDirective, kDefinition, kEither, kStatement };

  Kind kind;
  Tokens tokens;
};

Item first_item(Tokens tokens) {
  using enum Item::Kind;
  const Text first = tokens[0];
  if (first[0] == '#') {
    const bool is_include =
        absl::StartsWith(absl::StripLeadingAsciiWhitespace(first.substr(1)), "include");
    return {is_include ? kInclude : kDirective, tokens.first(1)};
  }
  const bool is_control =
      is_among(first, {"if", "else", "for", "while", "do", "switch", "try", "catch", "{"});
  const bool is_type = is_among(first, {"struct", "class", "union", "enum"});
  const bool is_global = is_among(first, {"template", "namespace", "DY2ST_CHECK"});
  bool has_parameters = false;
  bool is_expression = false;
  bool has_initialisers = false;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Text token = tokens[i];
    if (depth == 0 && !has_parameters) {
      if (token == "operator" || token == "(") has_parameters = true;
      if (is_among(token, {"=", "."}) ||
          (token == "[" && i == 0 && tokens.size() > 1 && tokens[1] != "["))
        is_expression = true;
    }
    if (depth == 0 && token == ":" && i > 0 && is_among(tokens[i - 1], {")", "noexcept"}))
      has_initialisers = true;
    depth += static_cast<int>(is_among(token, {"(", "[", "{"})) -
             static_cast<int>(is_among(token, {")", "]", "}"}));
    if (depth > 0) continue;
    if (token == ";") {
      const bool is_either =
          is_among(first, {"using", "typedef", "static_assert", "constexpr", ";"});
      return {is_type || is_global ? kDefinition
              : is_either          ? kEither
                                   : kStatement,
              tokens.first(i + 1)};
    }
    // Unlike the braces of an initialiser or a lambda, those of a body end what they belong to.
    const bool goes_on = i + 1 < tokens.size() && !is_word_character(tokens[i + 1][0]) &&
                         !is_among(tokens[i + 1].substr(0, 1), {"#", "[", "{", ":"});
    const bool body_follows = has_initialisers && i + 1 < tokens.size() && tokens[i + 1] == "{";
    if (token != "}" || is_type || body_follows || (goes_on && !is_control)) continue;
    const bool is_function = has_parameters && !is_expression && !is_control;
    return {is_function || is_global ? kDefinition : kStatement, tokens.first(i + 1)};
  }
  return {kStatement, tokens};
}

std::vector<Item> items_of(Tokens tokens) {
  std::vector<Item> items;
  while (!tokens.empty())
    tokens = tokens.subspan(items.emplace_back(first_item(tokens)).tokens.size());
  return items;
}

/// As `namespace std` or `struct std::hash<T>` does, which only the global namespace can hold.
bool reaches_other_namespace(Tokens tokens) {
  for (size_t i = 0; i + 3 < tokens.size(); ++i) {
    const bool opens_std =
        tokens[i] == "namespace" && tokens[i + 1] == "std" && tokens[i + 2] == "{";
    if (opens_std ||
        (is_among(tokens[i], {"struct", "class"}) && tokens[i + 2] == ":" && tokens[i + 3] == ":"))
      return true;
  }
  return false;
}

/// The name of the function `main`, if this defines it.
const Text* main_in(const Item& item) {
  const auto parameters = std::ranges::find(item.tokens, "(");
  const bool is_main = item.kind == Item::Kind::kDefinition && item.tokens[0] != "namespace" &&
                       parameters != item.tokens.begin() && parameters != item.tokens.end() &&
                       parameters[-1] == "main";
  return is_main ? &parameters[-1] : nullptr;
}

}  // namespace

Snippet::Snippet(const std::string& file, const Example& example) {
  using enum Item::Kind;
  const Text code = example.code;
  const std::vector<Text> tokens = tokens_of(code);
  const std::vector<Item> items = items_of(tokens);
  has_main = std::ranges::any_of(items, main_in);
  const auto has_any = [&](std::initializer_list<Text> words) {
    return std::ranges::find_first_of(tokens, words) != tokens.end();
  };
  compares_modes = has_any({"EXPECT_PARITY", "ASSERT_PARITY"});
  compiles_itself = compares_modes || has_any({"to_static"});
  // Where there is no main, it begins after the last thing that a function cannot hold.
  size_t globals = items.size();
  while (!has_main && globals > 0 && items[globals - 1].kind != kDefinition) --globals;

  const bool has_tests = has_any({"TEST", "TEST_F", "TEST_P", "TYPED_TEST"});
  has_idle_tests = has_tests && !has_any({"RUN_ALL_TESTS"});
  needs_own_program =
      has_any({"DY2ST_CHECK"}) || has_tests || reaches_other_namespace(tokens) ||
      std::ranges::count(items, kDirective, &Item::kind) > 0 ||
      std::ranges::count(std::span(items).first(globals), kStatement, &Item::kind) > 0;

  const auto line_of = [&](const char* place) {
    return absl::StrCat("\n#line ", example.line + 1 + std::count(code.begin(), place, '\n'), " \"",
                        absl::CEscape(file), "\"\n");
  };
  const char* copied = code.begin();
  const auto copy_until = [&](const char* place) {
    body.append(std::exchange(copied, place), place);
  };
  const auto open_main = [&] { body += "\nint dy2st_main() {" + line_of(copied); };
  body = (has_main ? "" : "using namespace dy2st;") + line_of(copied);
  if (!has_main && globals == 0) open_main();
  for (size_t i = 0; i < items.size(); ++i) {
    const Text first = items[i].tokens.front();
    const Text last = items[i].tokens.back();
    if (items[i].kind == kInclude && !absl::StrContains(first, "<dy2st/dy2st.h>") &&
        !absl::StrContains(first, "<iostream>")) {
      further_includes.emplace(absl::StripAsciiWhitespace(first));
      has_local_includes |= absl::StrContains(first, '"');
    }
    // A program of its own keeps an include below the macros that it may depend on.
    if (items[i].kind == kInclude && (!needs_own_program || i >= globals)) {
      absl::StrAppend(&includes, line_of(first.begin()), first);
      copy_until(first.begin());
      copied = first.end();
      body += line_of(copied);
    } else if (const Text* name = main_in(items[i])) {
      copy_until(name->begin());
      body += "dy2st_";
      copy_until(last.begin());
      body += "return 0; ";
    }
    if (has_main || i + 1 != globals) continue;
    copy_until(last.end());
    open_main();
  }
  copy_until(code.end());
  if (!has_main) body += "return 0; }";
  body += '\n';
}

std::string program_text(const std::vector<const Snippet*>& snippets) {
  std::string text = "#include <dy2st/dy2st.h>\n#include <iostream>\n";
  for (const Snippet* snippet : snippets) text += snippet->includes;
  for (size_t i = 0; i < snippets.size(); ++i) {
    const bool is_alone = snippets[i]->needs_own_program;
    absl::StrAppend(&text, is_alone ? "\n" : absl::StrCat("\nnamespace dy2st_example_", i, " {\n"),
                    snippets[i]->body,
                    "static const ::dy2st::parity::Registration dy2st_example(dy2st_main, ",
                    snippets[i]->compiles_itself ? "true" : "false", is_alone ? ");\n" : "); }\n");
  }
  return text;
}

}  // namespace dy2st::checker
