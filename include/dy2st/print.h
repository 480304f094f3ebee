// Printing that is part of the graph. docs/summaries.md has the rules.
#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "dy2st/dtype.h"
#include "dy2st/ragged.h"
#include "dy2st/scalar.h"
#include "dy2st/shape.h"
#include "dy2st/staged/arithmetic.h"
#include "dy2st/strings.h"
#include "dy2st/tensor.h"

namespace dy2st {
namespace detail {

template <class T>
concept PrintableNumber = std::is_same_v<T, DType> || std::is_convertible_v<T, Scalar>;

/// An argument of `print`: the tensors that it is made of, and how they become text.
class Printable {
 public:
  Printable(const Tensor& x);
  Printable(const RaggedTensor& x);
  Printable(const StringTensor& x);
  Printable(const RaggedStringTensor& x);
  Printable(const Shape& shape);
  template <CppString T>
  Printable(const T& text) : Printable(TextView(text)) {}
  template <PrintableNumber T>
  Printable(T value) : Printable(staged::known(value)) {}
  template <class T>
  explicit Printable(const staged::Num<T>& number)
      : Printable(number, std::is_same_v<T, char>    ? Style::kCharacter
                          : std::is_same_v<T, DType> ? Style::kDType
                                                     : Style::kNumber) {}
  Printable(const Printable&) = delete;
  Printable& operator=(const Printable&) = delete;
  ~Printable();

  /// Stands for an argument that is left out.
  static const Printable kNone;

  static void print_line(std::initializer_list<const Printable*> items);

 private:
  enum class Style : uint8_t { kNumber, kCharacter, kDType };
  using Format = std::function<std::string(std::span<const Tensor>)>;

  Printable() = default;
  explicit Printable(TextView text);
  Printable(const staged::Number& number, Style style);

  std::vector<Tensor> parts_;
  Format format_;
};

}  // namespace detail

/// Writes up to 16 items to std::cout, with spaces between them and a newline after. In a static
/// call it is an op, so a tensor may decide whether and how often it runs.
///
/// It is a template, and converts every argument, so that a program's own `print` wins, unless
/// that takes C's `...`.
template <class = void>
void print(const detail::Printable& a = detail::Printable::kNone,
           const detail::Printable& b = detail::Printable::kNone,
           const detail::Printable& c = detail::Printable::kNone,
           const detail::Printable& d = detail::Printable::kNone,
           const detail::Printable& e = detail::Printable::kNone,
           const detail::Printable& f = detail::Printable::kNone,
           const detail::Printable& g = detail::Printable::kNone,
           const detail::Printable& h = detail::Printable::kNone,
           const detail::Printable& i = detail::Printable::kNone,
           const detail::Printable& j = detail::Printable::kNone,
           const detail::Printable& k = detail::Printable::kNone,
           const detail::Printable& l = detail::Printable::kNone,
           const detail::Printable& m = detail::Printable::kNone,
           const detail::Printable& n = detail::Printable::kNone,
           const detail::Printable& o = detail::Printable::kNone,
           const detail::Printable& p = detail::Printable::kNone) {
  detail::Printable::print_line({&a, &b, &c, &d, &e, &f, &g, &h, &i, &j, &k, &l, &m, &n, &o, &p});
}

}  // namespace dy2st
