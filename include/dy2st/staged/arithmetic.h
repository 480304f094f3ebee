// C++'s own arithmetic on numbers that may be unknown. Operands are already converted as C++ does.
#pragma once

#include <cstdint>
#include <type_traits>

#include "dy2st/staged/frame.h"
#include "dy2st/staged/number.h"

namespace dy2st {
class Tensor;
}

namespace dy2st::staged {

enum class Operator : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kRem,
  kShl,
  kShr,
  kAnd,
  kOr,
  kXor,
  kEQ,
  kNE,
  kLT,
  kLE,
  kGT,
  kGE,
};

Number convert(const Number& number, Kind kind);
Number binary(Operator op, const Number& lhs, const Number& rhs);
Number negate(const Number& number);
/// `condition ? a : b`, where both are already computed.
Number select(const Number& condition, const Number& a, const Number& b);
/// `~` of an integer, `!` of a bool.
Number invert(const Number& number);

/// An argument of `math`. A reference is read only once all the arguments are evaluated.
struct Argument {
  Argument(const Number& value) : number(value) {}
  Argument(const void* reference, Kind kind) : number(kind, 0), address(reference) {}

  Number number;
  const void* address = nullptr;
};

/// The function of <cmath> or <algorithm> called `name`. It is no braced list, so that the compiler
/// evaluates the arguments in the order that it gives the original's.
Number math(const char* name, const Argument& a, const Argument& b = Number(),
            const Argument& c = Number());

Number read_number(const void* address, Kind kind);
void write_number(void* address, const Number& value);
/// `*address op= value`, computed in `kind`. Gives the old value.
Number update_number(void* address, Kind stored, Operator op, Kind kind, const Number& value);

/// Makes `number` known. `use` completes "... needs the host".
void need_value(const Number& number, const char* use, bool is_index);
void carry_number(Carry::Place place, const Number& number);

Number element_of(const Tensor& tensor, const char* reader);
Number is_defined(const Tensor& tensor);
/// `tensor({numbers...})`
Tensor tensor_of(std::initializer_list<Number> numbers);

template <class T>
class Num : public Number {
 public:
  explicit Num(const Number& number) : Number(number) {}

  template <class U>
  Num<std::remove_cv_t<U>> to() const {
    return Num<std::remove_cv_t<U>>(convert(*this, kind_of<std::remove_cv_t<U>>()));
  }
  Num apply(Operator op, const Number& rhs) const { return Num(binary(op, *this, rhs)); }
  Num<bool> compare(Operator op, const Number& rhs) const {
    return Num<bool>(binary(op, *this, rhs));
  }
  Num negated() const { return Num(negate(*this)); }
  Num inverted() const { return Num(invert(*this)); }

  T& store(T& target) const {
    write_number(&target, *this);
    return target;
  }
  template <class Computed, class U>
  U& update(Operator op, U& target) const {
    update_number(&target, kind_of<U>(), op, kind_of<Computed>(), *this);
    return target;
  }

  T host(const char* use, bool is_index = false) const {
    if (!known()) need_value(*this, use, is_index);
    return as<T>();
  }
  /// The native stand-in of a number whose real value travels in a carry.
  T send(Carry::Place place) const {
    if (!known()) carry_number(place, *this);
    return as<T>();
  }
};

template <class T>
Num<T> known(T value) {
  return Num<T>(Number::of(value));
}

template <class T>
Num<T> read(const T& source) {
  return Num<T>(read_number(&source, kind_of<T>()));
}

template <class T>
Argument reference(const T& source) {
  return {&source, kind_of<T>()};
}

/// `variable + f()`, or another operator whose operands can be swapped. C++ leaves their order
/// open: Clang reads the variable first, and GCC last.
template <class T>
class LeftVariable {
 public:
#ifdef __clang__
  explicit LeftVariable(const T& variable) : value_(read(variable)) {}
#else
  explicit LeftVariable(const T& variable) : variable_(variable) {}
#endif

  Num<T> apply(Operator op, const Number& rhs) const { return value().apply(op, rhs); }
  Num<bool> compare(Operator op, const Number& rhs) const { return value().compare(op, rhs); }

 private:
#ifdef __clang__
  Num<T> value() const { return value_; }
  Num<T> value_;
#else
  Num<T> value() const { return read(variable_); }
  const T& variable_;
#endif
};

/// `target++` or `target--`.
template <class T>
Num<T> step_after(Operator op, T& target) {
  using Promoted = decltype(+target);
  return Num<T>(
      update_number(&target, kind_of<T>(), op, kind_of<Promoted>(), Number::of(Promoted{1})));
}

template <class T>
Num<T> returned(Carry& carry, T value) {
  return Num<T>(carry.take(Number::of(value)));
}

template <class T>
Num<T> item(const Tensor& tensor, const char* reader) {
  return Num<T>(convert(element_of(tensor, reader), kind_of<T>()));
}

}  // namespace dy2st::staged
