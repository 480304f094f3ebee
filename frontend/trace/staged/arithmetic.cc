#include "dy2st/staged/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "dy2st/error.h"
#include "dy2st/ops.h"
#include "dy2st/tensor.h"
#include "frontend/trace/dispatch.h"
#include "frontend/trace/tracer.h"
#include "runtime/libm.h"

namespace dy2st::staged {
namespace {

using runtime::Op;
using trace::is_float;
using trace::is_unsigned;
using trace::Tracer;

Number record(Op op, Kind kind, std::initializer_list<const Number*> operands,
              const runtime::Attributes& attributes = {}) {
  Tracer& tracer = Tracer::current();
  absl::InlinedVector<trace::Var, 3> vars;
  trace::Serial origin = 0;
  for (const Number* operand : operands) {
    vars.push_back(tracer.var_of(*operand));
    origin = std::max(origin, tracer.origin_of(*operand));
  }

  Number result = tracer.unknown(kind, tracer.primitive(op, vars, attributes), origin);
  const auto wraps = [&](const Number* operand) { return tracer.has_wrapped(*operand); };
  if (op == Op::kTruncMod || op == Op::kUnsignedMod || std::ranges::any_of(operands, wraps))
    tracer.mark_wrapped(result);
  return result;
}

Number cast(Op op, const Number& number, Kind kind) {
  return record(op, kind, {&number}, {static_cast<int64_t>(trace::graph_dtype(kind))});
}

Number constant(int64_t value, Kind kind) { return trace::convert_known(Number::of(value), kind); }

/// Extends the low bits of an int32 to fill it.
Number narrow(const Number& number, Kind kind) {
  const Number shift = Number::of(static_cast<int32_t>(32 - (8 * trace::size_of(kind))));
  const Number high = record(Op::kShiftLeft, Kind::kI32, {&number, &shift});
  return record(is_unsigned(kind) ? Op::kUnsignedShiftRight : Op::kShiftRight, kind,
                {&high, &shift});
}

template <class T>
Number compute(Operator op, T a, T b) {
  switch (op) {
    case Operator::kEQ:
      return Number::of(a == b);
    case Operator::kNE:
      return Number::of(a != b);
    case Operator::kLT:
      return Number::of(a < b);
    case Operator::kLE:
      return Number::of(a <= b);
    case Operator::kGT:
      return Number::of(a > b);
    case Operator::kGE:
      return Number::of(a >= b);
    default:
      break;
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (op == Operator::kAdd) return Number::of<T>(a + b);
    if (op == Operator::kSub) return Number::of<T>(a - b);
    return Number::of<T>(op == Operator::kMul ? a * b : a / b);
  } else {
    // Unsigned arithmetic wraps as the graph's does, also on a path that will never run.
    const auto x = static_cast<uint64_t>(a);
    const auto y = static_cast<uint64_t>(b);
    const uint64_t count = y % (8 * sizeof(T));
    const bool negates = std::is_signed_v<T> && y == ~uint64_t{0};
    const auto result = [](auto value) { return Number::of(static_cast<T>(value)); };
    switch (op) {
      case Operator::kAdd:
        return result(x + y);
      case Operator::kSub:
        return result(x - y);
      case Operator::kMul:
        return result(x * y);
      case Operator::kDiv:
        return negates ? result(-x) : result(a / b);
      case Operator::kRem:
        return negates ? result(0) : result(a % b);
      case Operator::kShl:
        return result(x << count);
      case Operator::kShr:
        return result(a >> count);
      case Operator::kAnd:
        return result(x & y);
      case Operator::kOr:
        return result(x | y);
      default:
        return result(x ^ y);
    }
  }
}

void check_divisor(const Number& divisor) {
  constexpr const char* kFault = "an integer is divided by zero";
  Tracer& tracer = Tracer::current();
  if (!divisor.known()) tracer.before_check();
  if (divisor.known()) {
    if (divisor.bits() == 0) throw Error(to_string(tracer.site()) + ": " + kFault);
    return;
  }
  tracer.check({{tracer.var_of(convert(divisor, Kind::kBool))}}, {kFault});
}

Number record_binary(Operator op, const Number& a, const Number& b) {
  const Kind kind = a.kind();
  const bool no_sign = kind == Kind::kU32 || kind == Kind::kU64;
  const auto same = [&](Op primitive) { return record(primitive, kind, {&a, &b}); };
  // C++ leaves a count beyond the width undefined, and processors take it modulo the width.
  const auto shift = [&](Op primitive) {
    const Number top_bit = convert(Number::of((8 * trace::size_of(kind)) - 1), b.kind());
    const Number count = b.known() ? Number(b.kind(), b.bits() & top_bit.bits())
                                   : record(Op::kAnd, b.kind(), {&b, &top_bit});
    return record(primitive, kind, {&a, &count});
  };
  switch (op) {
    case Operator::kAdd:
      return same(Op::kAdd);
    case Operator::kSub:
      return same(Op::kSubtract);
    case Operator::kMul:
      return same(Op::kMultiply);
    case Operator::kDiv:
      if (is_float(kind)) return same(Op::kDivide);
      return same(no_sign ? Op::kUnsignedDivide : Op::kTruncDivide);
    case Operator::kRem:
      return same(no_sign ? Op::kUnsignedMod : Op::kTruncMod);
    case Operator::kShl:
      return shift(Op::kShiftLeft);
    case Operator::kShr:
      return shift(no_sign ? Op::kUnsignedShiftRight : Op::kShiftRight);
    case Operator::kAnd:
      return same(Op::kAnd);
    case Operator::kOr:
      return same(Op::kOr);
    case Operator::kXor:
      return same(Op::kXor);
    case Operator::kEQ:
      return record(Op::kEqual, Kind::kBool, {&a, &b});
    case Operator::kNE:
      return record(Op::kNotEqual, Kind::kBool, {&a, &b});
    case Operator::kLT:
      return record(no_sign ? Op::kUnsignedLess : Op::kLess, Kind::kBool, {&a, &b});
    case Operator::kLE:
      return no_sign ? invert(record_binary(Operator::kLT, b, a))
                     : record(Op::kLessEqual, Kind::kBool, {&a, &b});
    default:
      return record_binary(op == Operator::kGT ? Operator::kLT : Operator::kLE, b, a);
  }
}

Number call_libm(std::string_view name, const Number& a, const Number& b) {
  static const auto* const kIndices = [] {
    auto* indices = new absl::flat_hash_map<std::string_view, int64_t>;
    for (const runtime::LibmFunction& function : runtime::libm_functions()) {
      indices->emplace(function.name, indices->size());
    }
    return indices;
  }();
  const int64_t index = kIndices->at(name);
  const runtime::LibmFunction& function = runtime::libm_functions()[index];
  if (a.known() && b.known()) {
    return a.kind() == Kind::kF32 ? Number::of(function.on_float(a.as<float>(), b.as<float>()))
                                  : Number::of(function.on_double(a.as<double>(), b.as<double>()));
  }
  // These are exact, so they need no call.
  if (name == "fabs") return record(Op::kAbs, a.kind(), {&a});
  if (name == "sqrt") return record(Op::kSqrt, a.kind(), {&a});
  if (function.arity == 1) return record(Op::kLibm, a.kind(), {&a}, {index});
  return record(Op::kLibm, a.kind(), {&a, &b}, {index});
}

}  // namespace

Number convert(const Number& number, Kind kind) {
  const Kind from = number.kind();
  if (from == kind) return number;
  if (number.known()) return trace::convert_known(number, kind);
  if (kind == Kind::kBool) return cast(Op::kCast, number, kind);
  if (from == Kind::kU32 && trace::graph_dtype(kind) != int32) {
    const Number wide = cast(Op::kCast, number, Kind::kI64);
    return convert(binary(Operator::kAnd, wide, Number::of(int64_t{0xffffffff})), kind);
  }
  if ((from == Kind::kU64 && is_float(kind)) || (is_float(from) && kind == Kind::kU64)) {
    return cast(Op::kUnsignedCast, number, kind);
  }
  if (is_float(from) && kind == Kind::kU32) return convert(convert(number, Kind::kI64), kind);
  if (kind < Kind::kI32) return narrow(convert(number, Kind::kI32), kind);
  return cast(Op::kCast, number, kind);
}

Number binary(Operator op, const Number& lhs, const Number& rhs) {
  // Only a shift's operands differ in kind.
  if (rhs.kind() != lhs.kind()) return binary(op, lhs, convert(rhs, lhs.kind()));
  if ((op == Operator::kDiv || op == Operator::kRem) && !is_float(lhs.kind())) check_divisor(rhs);
  if (!lhs.known() || !rhs.known()) return record_binary(op, lhs, rhs);
  if (op >= Operator::kNE)
    Tracer::current().last_gap = std::abs(lhs.as<double>() - rhs.as<double>());
  return trace::visit(lhs.kind(), [&](auto zero) {
    using Promoted = decltype(+zero);
    return compute(op, lhs.as<Promoted>(), rhs.as<Promoted>());
  });
}

Number select(const Number& condition, const Number& a, const Number& b) {
  if (condition.known()) return condition.as<bool>() ? a : b;
  return record(Op::kSelect, a.kind(), {&condition, &a, &b});
}

Number negate(const Number& number) {
  const Kind kind = number.kind();
  if (!number.known()) return record(Op::kNegate, kind, {&number});
  return is_float(kind) ? convert(Number::of(-number.as<double>()), kind)
                        : binary(Operator::kSub, constant(0, kind), number);
}

Number invert(const Number& number) {
  if (!number.known()) return record(Op::kNot, number.kind(), {&number});
  if (number.kind() == Kind::kBool) return Number::of(!number.as<bool>());
  return convert(Number::of(~number.bits()), number.kind());
}

Number math(const char* name, const Argument& a, const Argument& b, const Argument& c) {
  const auto value = [](const Argument& argument) {
    return argument.address != nullptr ? read_number(argument.address, argument.number.kind())
                                       : argument.number;
  };
  const std::string_view function = name;
  const Number x = value(a);
  const Number y = value(b);
  const Kind kind = x.kind();
  const auto less = [](const Number& lhs, const Number& rhs) {
    return binary(Operator::kLT, lhs, rhs);
  };
  const auto infinity = [&] {
    return convert(Number::of(std::numeric_limits<double>::infinity()), kind);
  };
  if (function == "min") return select(less(y, x), y, x);
  if (function == "max") return select(less(x, y), y, x);
  if (function == "clamp") return math("min", math("max", x, y), c);
  if (function == "abs") {
    return is_float(kind) ? math("fabs", x) : select(less(x, constant(0, kind)), negate(x), x);
  }
  if (function == "isnan") return binary(Operator::kNE, x, x);
  if (function == "isinf") return binary(Operator::kEQ, math("fabs", x), infinity());
  if (function == "isfinite") return less(math("fabs", x), infinity());
  if (function == "signbit") return less(math("copysign", constant(1, kind), x), constant(0, kind));
  if (function == "square") return binary(Operator::kMul, x, x);
  if (function == "reciprocal") return binary(Operator::kDiv, constant(1, kind), x);
  return call_libm(function, x, y);
}

Number read_number(const void* address, Kind kind) { return Tracer::current().read(address, kind); }

void write_number(void* address, const Number& value) { Tracer::current().write(address, value); }

Number update_number(void* address, Kind stored, Operator op, Kind kind, const Number& value) {
  Number old = read_number(address, stored);
  write_number(address, convert(binary(op, convert(old, kind), value), stored));
  return old;
}

void need_value(const Number& number, const char* use, bool is_index) {
  Tracer& tracer = Tracer::current();
  tracer.need_host({is_index ? trace::Need::Reason::kIndex : trace::Need::Reason::kValue, use,
                    tracer.origin_of(number)});
}

void carry_number(Carry::Place place, const Number& number) {
  if (place.carry == nullptr || place.carry->on_host) {
    return need_value(number, "passing a number to code without a staged copy", false);
  }
  place.carry->items.push_back({place.index, place.offset, number, nullptr});
}

Number element_of(const Tensor& tensor, const char* reader) {
  Number number = trace::number_in(detail::only_element(tensor, reader).handle());
  if (detail::recording) Tracer::current().settle_for(*Tracer::current().frame);
  return number;
}

Tensor tensor_of(std::initializer_list<Number> numbers) {
  std::vector<Tensor> elements;
  for (const Number& number : numbers) {
    const DType dtype = Scalar(number).dtype();
    trace::make_scalar(elements.emplace_back().handle(), Scalar(number), dtype);
  }
  return stack(elements);
}

Number is_defined(const Tensor& tensor) {
  return detail::recording ? Tracer::current().is_defined(tensor.handle())
                           : Number::of(tensor.defined());
}

}  // namespace dy2st::staged
