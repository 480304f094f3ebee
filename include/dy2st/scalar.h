#pragma once

#include <type_traits>

#include "dy2st/dtype.h"
#include "dy2st/staged/number.h"

namespace dy2st {

/// A parameter that takes any C++ number. In a static call its value may still be unknown.
class Scalar {
 public:
  template <class T>
    requires std::is_arithmetic_v<T> || (std::is_enum_v<T> && std::is_convertible_v<T, int>)
  Scalar(T value) : number_(staged::Number::of(value)) {}
  explicit Scalar(const staged::Number& number) : number_(number) {}

  /// The dtype that holds the number's C++ type.
  DType dtype() const;
  const staged::Number& number() const { return number_; }

 private:
  staged::Number number_;
};

}  // namespace dy2st
