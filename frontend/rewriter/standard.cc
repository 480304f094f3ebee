// What is known of the standard library. Whatever is not listed here counts as a host effect.
#include <clang/Basic/Builtins.h>

#include "frontend/rewriter/functions.h"

namespace dy2st::rewriter {
namespace {

bool is_iterator(const clang::CXXRecordDecl* record) {
  // Most views' iterators call functions on the elements as they go.
  const auto is_lazy = [](const clang::CXXRecordDecl* type) {
    const auto* view = llvm::dyn_cast<clang::CXXRecordDecl>(type->getDeclContext());
    return name_of(type) == "_Iterator" && (view == nullptr || name_of(view) != "iota_view");
  };
  const llvm::StringRef name = name_of(record);
  return !mentions(record->getASTContext().getCanonicalTagType(record), is_lazy) &&
         name.contains_insensitive("iterator") && !name.contains("insert") &&
         !name.contains("stream") && !name.contains("directory");
}

bool is_keyed(llvm::StringRef name) {
  return is_one_of(name, {"map", "multimap", "unordered_map", "unordered_multimap"});
}

/// A class whose methods touch only their object and arguments.
bool is_self_contained(const clang::CXXRecordDecl* record) {
  const llvm::StringRef name = name_of(record);
  if (is_iterator(record) || is_keyed(name) || name.ends_with("_engine") ||
      name.ends_with("_distribution") || name.ends_with("_error") || name.starts_with("bad_")) {
    return true;
  }
  return is_one_of(name, {"vector",
                          "array",
                          "deque",
                          "list",
                          "forward_list",
                          "set",
                          "multiset",
                          "unordered_set",
                          "unordered_multiset",
                          "queue",
                          "stack",
                          "priority_queue",
                          "bitset",
                          "basic_string",
                          "basic_string_view",
                          "span",
                          "pair",
                          "tuple",
                          "optional",
                          "nullopt_t",
                          "variant",
                          "monostate",
                          "unique_ptr",
                          "shared_ptr",
                          "__shared_ptr",
                          "__shared_ptr_access",
                          "initializer_list",
                          "complex",
                          "reference_wrapper",
                          "function",
                          "allocator",
                          "numeric_limits",
                          "integral_constant",
                          "exception",
                          "invalid_argument",
                          "out_of_range",
                          "less",
                          "greater",
                          "plus",
                          "minus",
                          "multiplies",
                          "equal_to",
                          "strong_ordering",
                          "partial_ordering",
                          "weak_ordering",
                          "__unspec",
                          "duration",
                          "time_point",
                          "basic_ostream",
                          "basic_ostringstream",
                          "basic_stringstream",
                          "source_location",
                          "iota_view",
                          "_Iota",
                          "_Sentinel",
                          "reverse_view",
                          "ref_view",
                          "_Reverse"});
}

Callee classify_method(const clang::CXXMethodDecl* method) {
  const llvm::StringRef owner = name_of(method->getParent());
  const llvm::StringRef name = name_of(method);
  const clang::OverloadedOperatorKind op = method->getOverloadedOperator();
  if (owner == "_Bit_reference" && llvm::isa<clang::CXXConversionDecl>(method)) {
    return Callee::kAccessor;
  }
  if (!is_self_contained(method->getParent())) {
    return method->isTrivial() ? Callee::kReader : Callee::kUnknown;
  }
  if (llvm::isa<clang::CXXConstructorDecl>(method)) {
    // These keep a stream buffer or a deleter, through which they later reach anything.
    if (owner == "basic_ostream" || (owner == "shared_ptr" && method->getNumParams() > 1))
      return Callee::kUnknown;
    return is_iterator(method->getParent()) || owner == "span" ? Callee::kAccessor
                                                               : Callee::kReader;
  }
  if (op == clang::OO_Call && is_one_of(owner, {"function", "reference_wrapper"})) {
    return Callee::kUnknown;
  }
  const bool finds = op == clang::OO_Subscript || name == "at";
  if (is_keyed(owner) && op == clang::OO_Subscript) return Callee::kMutator;
  if ((finds && !is_keyed(owner)) || op == clang::OO_Arrow ||
      (op == clang::OO_Star && method->getNumParams() == 0) ||
      (is_iterator(method->getParent()) && method->isConst()) ||
      (owner != "optional" && llvm::isa<clang::CXXConversionDecl>(method)) ||
      is_one_of(name, {"size", "length", "empty", "capacity", "begin", "end", "cbegin", "cend",
                       "rbegin", "rend", "data", "c_str", "front", "back", "top", "get", "first",
                       "last", "subspan"})) {
    return Callee::kAccessor;
  }
  const bool looks_up =
      finds || is_one_of(name, {"find", "lower_bound", "upper_bound", "equal_range", "value"});
  return method->isConst() || method->isStatic() || looks_up ? Callee::kReader : Callee::kMutator;
}

Callee classify_operator(const clang::FunctionDecl* function) {
  const clang::CXXRecordDecl* operand = nullptr;
  for (const clang::ParmVarDecl* parameter : llvm::reverse(function->parameters())) {
    if (const auto* record = parameter->getType().getNonReferenceType()->getAsCXXRecordDecl()) {
      operand = record;
    }
  }
  if (operand == nullptr) return function->isConstexpr() ? Callee::kReader : Callee::kUnknown;
  if (is_iterator(operand) || name_of(operand).starts_with("_Bit_iter")) {
    return Callee::kAccessor;
  }
  return is_self_contained(operand) ? Callee::kMutator : Callee::kUnknown;
}

}  // namespace

Callee classify_standard(const clang::FunctionDecl* function) {
  const llvm::StringRef name = name_of(function);
  if (!math_name(function).empty()) return Callee::kReader;
  if (!in_std(function)) {
    const clang::Builtin::Context& builtins = function->getASTContext().BuiltinInfo;
    const unsigned id = function->getBuiltinID();
    const bool is_pure = (id != 0 && (builtins.isConst(id) || builtins.isPure(id) ||
                                      builtins.isConstWithoutErrnoAndExceptions(id))) ||
                         is_one_of(name, {"memcmp", "strlen", "strcmp", "strncmp"});
    return is_pure ? Callee::kReader : Callee::kUnknown;
  }
  if (const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(function)) {
    return classify_method(method);
  }
  if (function->isOverloadedOperator()) return classify_operator(function);
  if (is_one_of(name, {"move", "forward"}) && function->getNumParams() == 1)
    return Callee::kAccessor;
  if (is_one_of(name, {"as_const",
                       "addressof",
                       "ref",
                       "cref",
                       "tie",
                       "forward_as_tuple",
                       "get",
                       "get_if",
                       "holds_alternative",
                       "size",
                       "ssize",
                       "empty",
                       "begin",
                       "end",
                       "cbegin",
                       "cend",
                       "data",
                       "next",
                       "prev",
                       "distance",
                       "back_inserter",
                       "is_constant_evaluated"})) {
    return Callee::kAccessor;
  }
  if (is_one_of(name, {"minmax",        "accumulate",
                       "reduce",        "inner_product",
                       "find",          "find_if",
                       "count",         "count_if",
                       "all_of",        "any_of",
                       "none_of",       "for_each",
                       "equal",         "min_element",
                       "max_element",   "lower_bound",
                       "upper_bound",   "binary_search",
                       "is_sorted",     "make_pair",
                       "make_tuple",    "make_optional",
                       "make_unique",   "make_shared",
                       "tuple_cat",     "apply",
                       "invoke",        "visit",
                       "to_string",     "stoi",
                       "stol",          "stod",
                       "stof",          "gcd",
                       "lcm",           "midpoint",
                       "lerp",          "bit_cast",
                       "popcount",      "bit_width",
                       "lround",        "llround",
                       "lrint",         "fma",
                       "ldexp",         "lgamma",
                       "isnormal",      "real",
                       "imag",          "norm",
                       "conj",          "polar",
                       "setw",          "setprecision",
                       "duration_cast", "min",
                       "max",           "abs"}) ||
      function->getLiteralIdentifier() != nullptr) {
    return Callee::kReader;
  }
  if (is_one_of(name, {"swap", "exchange", "advance", "erase", "erase_if"}))
    return Callee::kMutator;
  if (is_one_of(name, {"fill", "fill_n", "copy", "copy_n", "iota", "reverse", "rotate", "sort",
                       "stable_sort", "partial_sort", "nth_element", "transform", "partial_sum",
                       "generate", "move", "swap_ranges"})) {
    return Callee::kWriter;
  }
  return Callee::kUnknown;
}

bool stops_program(const clang::FunctionDecl* function) {
  return (function->isExternC() || in_std(function)) &&
         is_one_of(name_of(function), {"__assert_fail", "abort", "terminate", "exit", "_Exit",
                                       "__builtin_trap", "__builtin_unreachable"});
}

std::string math_name(const clang::FunctionDecl* function) {
  llvm::StringRef name = name_of(function);
  if (llvm::isa<clang::CXXMethodDecl>(function) || (!in_std(function) && !function->isExternC())) {
    return "";
  }
  name.consume_front("__builtin_");
  if (is_one_of(name, {"labs", "llabs"})) name = "abs";
  for (const llvm::StringRef candidate : {name, name.ends_with("f") ? name.drop_back() : name}) {
    const unsigned arguments = function->getNumParams();
    const bool is_unary = is_one_of(
        candidate,
        {"abs",   "fabs",  "sqrt",  "cbrt", "exp",    "exp2",  "expm1", "log",       "log2",
         "log10", "log1p", "floor", "ceil", "trunc",  "round", "rint",  "nearbyint", "sin",
         "cos",   "tan",   "asin",  "acos", "atan",   "sinh",  "cosh",  "tanh",      "asinh",
         "acosh", "atanh", "erf",   "erfc", "tgamma", "isnan", "isinf", "isfinite",  "signbit"});
    const bool is_binary =
        is_one_of(candidate, {"pow", "hypot", "fmod", "remainder", "fmin", "fmax", "fdim",
                              "copysign", "atan2", "nextafter", "min", "max"});
    if (arguments == (is_unary ? 1 : is_binary ? 2 : candidate == "clamp" ? 3 : ~0U)) {
      return candidate.str();
    }
  }
  return "";
}

}  // namespace dy2st::rewriter
