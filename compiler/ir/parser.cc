#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "compiler/ir/text.h"
#include "dy2st/error.h"

namespace dy2st::ir {
namespace {

bool is_word_character(char c) {
  return absl::ascii_isalnum(c) || c == '_' || c == '%' || c == '.' || c == '-' || c == '+';
}

/// Splits text into words, quoted strings and single characters. A token is a view of the text, so
/// it knows its own position.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(text) { next(); }

  std::string_view peek() const { return token_; }

  std::string_view next() {
    skip_blanks();
    const std::string_view token = text_.substr(position_, token_length());
    position_ += token.size();
    return std::exchange(token_, token);
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) fail_expecting(token_, absl::StrCat("'", std::string(token), "'"));
  }

  [[noreturn]] void fail(std::string_view token, const std::string& cause) const {
    const std::string_view before = text_.substr(0, token.data() - text_.data());
    const size_t line_start = before.rfind('\n') + 1;  // npos wraps to 0.
    throw Error(absl::StrCat(std::ranges::count(before, '\n') + 1, ":",
                             before.size() - line_start + 1, ": ", cause));
  }

  [[noreturn]] void fail_expecting(std::string_view token, const std::string& wanted) const {
    const std::string found = token.empty() ? "the end" : "'" + std::string(token) + "'";
    fail(token, absl::StrCat("expected ", wanted, ", found ", found));
  }

 private:
  void skip_blanks() {
    while (position_ < text_.size()) {
      if (text_.substr(position_).starts_with("//")) {
        position_ = std::min(text_.find('\n', position_), text_.size());
      } else if (absl::ascii_isspace(text_[position_])) {
        ++position_;
      } else {
        return;
      }
    }
  }

  size_t token_length() const {
    const std::string_view rest = text_.substr(position_);
    if (!rest.starts_with('"')) {
      return std::max<size_t>(std::ranges::find_if_not(rest, is_word_character) - rest.begin(), 1);
    }
    for (size_t i = 1; i < rest.size() && rest[i] != '\n'; i += rest[i] == '\\' ? 2 : 1) {
      if (rest[i] == '"') return i + 1;
    }
    fail(rest, "this string does not end");
  }

  std::string_view text_;
  std::string_view token_;
  size_t position_ = 0;
};

class Parser {
 public:
  explicit Parser(std::string_view text) : scanner_(text) {}

  Graph parse_graph() {
    Graph graph;
    scanner_.expect("graph");
    scanner_.expect("(");
    parse_list_until(")", [&] {
      const std::string_view name = parse_name();
      scanner_.expect(":");
      define(name, graph.body.add_argument(parse_type()));
    });
    parse_region(graph.body);
    if (!scanner_.peek().empty()) scanner_.fail_expecting(scanner_.peek(), "the end");
    return graph;
  }

 private:
  using Names = std::vector<std::string_view>;

  template <class ParseItem>
  void parse_list(ParseItem parse_item) {
    parse_item();
    while (scanner_.accept(",")) parse_item();
  }

  template <class ParseItem>
  void parse_list_until(std::string_view close, ParseItem parse_item) {
    if (scanner_.accept(close)) return;
    parse_list(parse_item);
    scanner_.expect(close);
  }

  template <class Number, class... Base>
  Number number_in(std::string_view token, Base... base) const {
    Number value{};
    const char* end = std::to_address(token.end());
    const auto parsed = std::from_chars(std::to_address(token.begin()), end, value, base...);
    if (parsed.ec != std::errc() || parsed.ptr != end) scanner_.fail_expecting(token, "a number");
    return value;
  }

  int64_t constant_in(std::string_view token, DType dtype) const {
    if (dtype == bool_ && (token == "true" || token == "false")) return token == "true" ? 1 : 0;
    if (!runtime::is_float(dtype)) return number_in<int64_t>(token);
    if (token.starts_with("0x")) {
      return static_cast<int64_t>(number_in<uint64_t>(token.substr(2), 16));
    }
    return std::bit_cast<int64_t>(dtype == float32 ? static_cast<double>(number_in<float>(token))
                                                   : number_in<double>(token));
  }

  int64_t parse_at_most(int64_t most) {
    const std::string_view token = scanner_.next();
    const int64_t number = number_in<uint32_t>(token);
    if (number > most) scanner_.fail_expecting(token, "a smaller number");
    return number;
  }

  int64_t parse_symbol() {
    const int64_t argument = parse_at_most(runtime::kMostSymbols - 1);
    return runtime::symbol(argument,
                           scanner_.accept("~") ? parse_at_most(runtime::kLargestSymbol) : 0);
  }

  int64_t parse_extent() {
    if (scanner_.accept("$")) return parse_symbol();
    return scanner_.accept("?") ? runtime::kDynamic : number_in<int64_t>(scanner_.next());
  }

  int64_t parse_attribute() {
    const std::optional<DType> dtype = dtype_named(scanner_.peek());
    if (!dtype) return parse_extent();
    scanner_.next();
    return static_cast<int64_t>(*dtype);
  }

  Type parse_type() {
    const std::string_view token = scanner_.next();
    const std::optional<DType> dtype = dtype_named(token);
    if (!dtype) scanner_.fail_expecting(token, "a dtype");
    Type type{*dtype, {}};
    scanner_.expect("[");
    parse_list_until("]", [&] { type.extents.push_back(parse_extent()); });
    return type;
  }

  std::string parse_string() {
    const std::string_view token = scanner_.next();
    std::string text;
    if (!token.starts_with('"') ||
        !absl::CUnescape(std::string(token.substr(1, token.size() - 2)), &text)) {
      scanner_.fail_expecting(token, "a string");
    }
    return text;
  }

  bool at_name() const { return scanner_.peek().starts_with('%'); }

  std::string_view parse_name() {
    if (!at_name()) scanner_.fail_expecting(scanner_.peek(), "a value");
    return scanner_.next();
  }

  void define(std::string_view name, Value* value) {
    if (!values_.emplace(name, value).second) {
      scanner_.fail(name, std::string(name) + " is defined twice");
    }
  }

  Value* parse_use() {
    const std::string_view name = parse_name();
    const auto found = values_.find(name);
    if (found == values_.end()) scanner_.fail(name, std::string(name) + " is not defined");
    return found->second;
  }

  void parse_uses(std::vector<Value*>& uses) {
    if (at_name()) parse_list([&] { uses.push_back(parse_use()); });
  }

  void parse_operands_and_attributes(Operation& operation) {
    parse_uses(operation.operands);
    if (!scanner_.accept("{")) return;
    parse_list_until("}", [&] { operation.attributes.push_back(parse_attribute()); });
  }

  /// The types of `count` results, and the location.
  void parse_signature(Operation& operation, size_t count) {
    for (size_t i = 0; i < count; ++i) {
      scanner_.expect(i == 0 ? ":" : ",");
      operation.add_result(parse_type());
    }
    if (!scanner_.accept("loc")) return;
    scanner_.expect("(");
    operation.location.file = parse_string();
    scanner_.expect(":");
    operation.location.line = number_in<int>(scanner_.next());
    scanner_.expect(")");
  }

  void parse_constant(Operation& operation, size_t results) {
    operation.kind = Kind::kConstant;
    const std::string_view literal = scanner_.next();
    if (results != 1) scanner_.fail(literal, "a constant has one result");
    parse_signature(operation, results);
    operation.attributes = {constant_in(literal, operation.result()->type.dtype)};
  }

  void parse_cond(Operation& operation, size_t results) {
    operation.kind = Kind::kCond;
    parse_uses(operation.operands);
    parse_signature(operation, results);
    parse_region(operation.regions.emplace_back());
    scanner_.expect("else");
    parse_region(operation.regions.emplace_back());
  }

  void parse_while(Operation& operation, size_t results) {
    operation.kind = Kind::kWhile;
    const std::string_view open = scanner_.peek();
    scanner_.expect("(");
    Names arguments;
    parse_list_until(")", [&] {
      arguments.push_back(parse_name());
      scanner_.expect("=");
      operation.operands.push_back(parse_use());
    });
    if (arguments.size() != results)
      scanner_.fail(open, "a while has one result for each argument");
    parse_signature(operation, results);
    Region& body = operation.regions.emplace_back();
    for (size_t i = 0; i < results; ++i) {
      define(arguments[i], body.add_argument(operation.result(i)->type));
    }
    parse_region(body);
  }

  void parse_simple(Operation& operation, std::string_view word, size_t results) {
    if (word == "undefined") {
      operation.kind = Kind::kUndefined;
    } else if (word == "check" || word == "call") {
      operation.kind = word == "check" ? Kind::kCheck : Kind::kCall;
    } else if (const std::optional<Op> op = runtime::op_named(word)) {
      operation.op = *op;
    } else {
      scanner_.fail_expecting(word, "an operation or 'yield'");
    }
    parse_operands_and_attributes(operation);
    if (has_effect(operation)) operation.message = parse_string();
    parse_signature(operation, results);
  }

  void parse_operation(Operation& operation) {
    Names results;
    if (at_name()) {
      parse_list([&] { results.push_back(parse_name()); });
      scanner_.expect("=");
    }
    const std::string_view word = scanner_.next();
    if (word == "constant") {
      parse_constant(operation, results.size());
    } else if (word == "cond") {
      parse_cond(operation, results.size());
    } else if (word == "while") {
      parse_while(operation, results.size());
    } else {
      parse_simple(operation, word, results.size());
    }
    for (size_t i = 0; i < results.size(); ++i) define(results[i], operation.result(i));
  }

  void parse_region(Region& region) {
    scanner_.expect("{");
    while (!scanner_.accept("yield")) {
      parse_operation(*region.operations.emplace_back(std::make_unique<Operation>()));
    }
    parse_uses(region.yields);
    scanner_.expect("}");
  }

  Scanner scanner_;
  // Scopes are left to the verifier, so that its tests can be written as text.
  absl::flat_hash_map<std::string_view, Value*> values_;
};

}  // namespace

Graph parse(std::string_view text) { return Parser(text).parse_graph(); }

}  // namespace dy2st::ir
