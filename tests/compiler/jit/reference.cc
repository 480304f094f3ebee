#include "tests/compiler/jit/reference.h"

#include <array>
#include <cmath>
#include <limits>
#include <random>

#include "compiler/ir/interpreter.h"
#include "runtime/op.h"

namespace dy2st::jit::test {
namespace {

using runtime::Array;
using runtime::ArrayPtr;

/// Calls `body` with a number of the C++ type that holds `dtype`, which is not narrow.
template <class Body>
auto with_type(DType dtype, Body body) {
  if (dtype == bool_) return body(bool{});
  if (dtype == int32) return body(int32_t{});
  if (dtype == int64) return body(int64_t{});
  return dtype == float32 ? body(float{}) : body(double{});
}

ArrayPtr cast(const ArrayPtr& array, DType dtype) {
  if (array->type().dtype == dtype) return array;
  return runtime::evaluate(runtime::Op::kCast, {{&array}}, {static_cast<int64_t>(dtype)});
}

ArrayPtr answer(int64_t id, const Arrays& operands, Arrays& log) {
  log.push_back(integer(id));
  log.insert(log.end(), operands.begin(), operands.end());
  return id % 2 == 1 ? operands[0] : nullptr;
}

template <class T>
testing::AssertionResult same_elements(const Array& actual, const Array& expected) {
  const auto* a = reinterpret_cast<const T*>(actual.contiguous_data());
  const auto* b = reinterpret_cast<const T*>(expected.contiguous_data());
  for (int64_t i = 0; i < actual.numel(); ++i) {
    const bool same = a[i] == b[i] && std::signbit(a[i]) == std::signbit(b[i]);
    if (same || (std::isnan(a[i]) && std::isnan(b[i]))) continue;
    return testing::AssertionFailure() << "element " << i << " is " << a[i] << ", not " << b[i];
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult same_arrays(const Arrays& actual, const Arrays& expected,
                                     const char* what) {
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure()
           << actual.size() << " arrays, not " << expected.size() << ", in " << what;
  }
  for (size_t i = 0; i < expected.size(); ++i) {
    const ir::Type& type = actual[i]->type();
    const DType wide = runtime::widened(type.dtype);
    const auto compare = [&]<class T>(T) {
      return same_elements<T>(*cast(actual[i], wide), *cast(expected[i], wide));
    };
    auto same = type == expected[i]->type() ? with_type(wide, compare)
                                            : testing::AssertionFailure()
                                                  << "the type is " << to_string(type) << ", not "
                                                  << to_string(expected[i]->type());
    if (!same) return same << " in array " << i << " of " << what;
  }
  return testing::AssertionSuccess();
}

template <class T>
T random_element(std::mt19937_64& engine, bool wild) {
  using Limits = std::numeric_limits<T>;
  const uint64_t bits = engine();
  if constexpr (std::is_same_v<T, bool>) {
    return bits % 2 == 0;
  } else {
    const std::array<T, 9> extremes = {Limits::quiet_NaN(),
                                       -Limits::quiet_NaN(),
                                       Limits::infinity(),
                                       -Limits::infinity(),
                                       -T{0},
                                       Limits::max(),
                                       Limits::lowest(),
                                       Limits::denorm_min(),
                                       -1};
    if (wild && bits % 4 == 0) return extremes[(bits >> 8U) % extremes.size()];
    const auto whole = static_cast<T>(static_cast<int>((bits >> 16U) % 15) - 7);
    return bits % 3 == 0 ? whole : whole + (static_cast<T>(bits >> 40U) / (1 << 24));
  }
}

}  // namespace

Outcome interpret(const ir::Graph& graph, const Arrays& arguments) {
  ir::Interpreter interpreter(graph, arguments);
  const auto arrays_of = [&](const std::vector<ir::Value*>& values) {
    Arrays arrays;
    for (const ir::Value* value : values) arrays.push_back(interpreter[value].array);
    return arrays;
  };
  Arrays calls;
  while (const ir::Operation* operation = interpreter.step()) {
    if (operation->kind == ir::Kind::kCheck) return {{}, operation->attributes[0], calls};
    if (operation->kind != ir::Kind::kCall) continue;
    const ArrayPtr result = answer(operation->attributes[0], arrays_of(operation->operands), calls);
    if (!operation->results.empty()) interpreter.set(*operation, result);
  }
  return {arrays_of(graph.body.yields), std::nullopt, calls};
}

Outcome execute(const Executable& executable, const Arrays& arguments, size_t results) {
  std::vector<Argument> passed;
  for (const ArrayPtr& array : arguments) {
    passed.push_back({array->contiguous_data(), array->type().extents.data()});
  }
  Outcome outcome{Arrays(results), std::nullopt, {}};
  const auto log_call = [&](int64_t id, std::span<const codegen::Operand> operands) {
    Arrays copies;
    for (const codegen::Operand& operand : operands) {
      copies.push_back(runtime::copy(*Array::borrow(operand.type(), operand.data)));
    }
    return answer(id, copies, outcome.calls);
  };
  const codegen::Host host = log_call;
  if (const auto failure = executable.run(passed, outcome.results, &host)) {
    return {{}, failure->id, outcome.calls};
  }
  return outcome;
}

testing::AssertionResult identical(const Outcome& actual, const Outcome& expected) {
  if (actual.failed_check != expected.failed_check) {
    return testing::AssertionFailure()
           << "the failed check is " << testing::PrintToString(actual.failed_check) << ", not "
           << testing::PrintToString(expected.failed_check);
  }
  auto same = same_arrays(actual.calls, expected.calls, "the log of calls");
  return same ? same_arrays(actual.results, expected.results, "the results") : same;
}

ArrayPtr integer(int64_t value) {
  ArrayPtr array = Array::allocate({int64, {}});
  *reinterpret_cast<int64_t*>(array->data()) = value;
  return array;
}

ArrayPtr random_array(const ir::Type& type, uint64_t seed, bool wild) {
  std::mt19937_64 engine(seed);
  const ArrayPtr array = Array::allocate({runtime::widened(type.dtype), type.extents});
  with_type(array->type().dtype, [&]<class T>(T) {
    std::generate_n(reinterpret_cast<T*>(array->data()), array->numel(),
                    [&] { return random_element<T>(engine, wild); });
  });
  return cast(array, type.dtype);
}

}  // namespace dy2st::jit::test
