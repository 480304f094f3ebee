#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"

namespace dy2st::ir {
namespace {

template <class Float>
std::string shortest(Float value) {
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

std::string attributes_text(const Operation& operation) {
  if (operation.attributes.empty()) return "";
  const bool holds_dtype = operation.kind == Kind::kPrimitive &&
                           (operation.op == Op::kCast || operation.op == Op::kUnsignedCast);
  const auto format = [&](std::string* out, int64_t attribute) {
    if (holds_dtype && attribute >= 0 && attribute <= static_cast<int64_t>(float64)) {
      *out += to_string(static_cast<DType>(attribute));
    } else {
      *out += runtime::extent_text(attribute);
    }
  };
  return absl::StrCat(" {", absl::StrJoin(operation.attributes, ", ", format), "}");
}

std::string quote(const std::string& text) {
  return absl::StrCat("\"", absl::Utf8SafeCEscape(text), "\"");
}

class Printer {
 public:
  Printer(const Graph& graph, Locations locations) : locations_(locations) { number(graph.body); }

  std::string graph_text(const Graph& graph) const {
    const auto format = [&](std::string* out, const std::unique_ptr<Value>& argument) {
      absl::StrAppend(out, name(argument.get()), " : ", to_string(argument->type));
    };
    std::string text =
        absl::StrCat("graph(", absl::StrJoin(graph.body.arguments, ", ", format), ")");
    append_region(text, graph.body, "");
    return text + '\n';
  }

  std::string first_line(const Operation& operation) const {
    const auto format_type = [](std::string* out, const std::unique_ptr<Value>& result) {
      *out += to_string(result->type);
    };
    const auto format_name = [&](std::string* out, const std::unique_ptr<Value>& result) {
      *out += name(result.get());
    };
    std::string text = action(operation);
    if (!operation.results.empty()) {
      text = absl::StrCat(absl::StrJoin(operation.results, ", ", format_name), " = ", text, " : ",
                          absl::StrJoin(operation.results, ", ", format_type));
    }
    const Location& location = operation.location;
    if (locations_ == Locations::kShown && !location.file.empty()) {
      absl::StrAppend(&text, "  loc(", quote(location.file), ":", location.line, ")");
    }
    return text;
  }

 private:
  void number(const Region& region) {
    for (const auto& argument : region.arguments) numbers_.emplace(argument.get(), numbers_.size());
    for (const auto& operation : region.operations) {
      for (const auto& result : operation->results) numbers_.emplace(result.get(), numbers_.size());
      for (const Region& inner : operation->regions) number(inner);
    }
  }

  std::string name(const Value* value) const {
    const auto found = numbers_.find(value);
    return found == numbers_.end() ? "%unknown" : absl::StrCat("%", found->second);
  }

  /// With a space in front, unless there are none.
  std::string names(const std::vector<Value*>& values) const {
    const auto format = [&](std::string* out, const Value* value) {
      absl::StrAppend(out, " ", name(value));
    };
    return absl::StrJoin(values, ",", format);
  }

  std::string loop_state(const Operation& loop) const {
    std::vector<std::string> state;
    for (size_t i = 0; i < loop.operands.size(); ++i) {
      const bool has_argument = !loop.regions.empty() && i < loop.regions[0].arguments.size();
      const Value* argument = has_argument ? loop.regions[0].arguments[i].get() : nullptr;
      state.push_back(absl::StrCat(name(argument), " = ", name(loop.operands[i])));
    }
    return absl::StrJoin(state, ", ");
  }

  /// What stands between the results' names and their types.
  std::string action(const Operation& operation) const {
    const std::string inputs = names(operation.operands) + attributes_text(operation);
    switch (operation.kind) {
      case Kind::kPrimitive:
        return std::string(runtime::info(operation.op).name) + inputs;
      case Kind::kConstant:
        if (operation.results.size() != 1 || operation.attributes.size() != 1) {
          return "constant" + inputs;
        }
        return "constant " + constant_text(operation.result()->type.dtype, operation.attributes[0]);
      case Kind::kUndefined:
        return "undefined" + inputs;
      case Kind::kCheck:
        return absl::StrCat("check", inputs, " ", quote(operation.message));
      case Kind::kCall:
        return absl::StrCat("call", inputs, " ", quote(operation.message));
      case Kind::kCond:
        return "cond" + inputs;
      case Kind::kWhile:
        break;
    }
    return absl::StrCat("while (", loop_state(operation), ")");
  }

  void append_region(std::string& text, const Region& region, const std::string& outer) const {
    const std::string indent = outer + "  ";
    text += " {\n";
    for (const auto& operation : region.operations) {
      absl::StrAppend(&text, indent, first_line(*operation));
      for (const Region& inner : operation->regions) {
        if (&inner != operation->regions.data()) text += " else";
        append_region(text, inner, indent);
      }
      text += '\n';
    }
    absl::StrAppend(&text, indent, "yield", names(region.yields), "\n", outer, "}");
  }

  Locations locations_;
  absl::flat_hash_map<const Value*, size_t> numbers_;
};

}  // namespace

std::string constant_text(DType dtype, int64_t bits) {
  if (dtype == bool_ && (bits == 0 || bits == 1)) return bits == 1 ? "true" : "false";
  if (!runtime::is_float(dtype)) return absl::StrCat(bits);
  const auto value = std::bit_cast<double>(bits);
  const bool has_payload =
      std::isnan(value) && bits != std::bit_cast<int64_t>(std::copysign(
                                       std::numeric_limits<double>::quiet_NaN(), value));
  if (has_payload || bits != narrow_constant(dtype, bits)) {
    return absl::StrCat("0x", absl::Hex(bits));
  }
  return dtype == float32 ? shortest(static_cast<float>(value)) : shortest(value);
}

std::string print(const Graph& graph, Locations locations) {
  return Printer(graph, locations).graph_text(graph);
}

std::string print(const Graph& graph, const Operation& operation) {
  return Printer(graph, Locations::kShown).first_line(operation);
}

}  // namespace dy2st::ir
