#include "frontend/tensor/number_format.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "frontend/tensor/element.h"
#include "runtime/type.h"

namespace dy2st::ops {
namespace {

using staged::Number;

constexpr size_t kPrecision = 8;
// Floats are written with an exponent below this, from `large_limit` up, or if they spread widely.
constexpr double kSmallLimit = 1e-4;
constexpr double kSpreadLimit = 1000;

double large_limit(DType dtype, bool alone) {
  if (dtype == float16) return 1e3;
  if (dtype < float64) return 1e6;
  return alone ? 1e16 : 1e8;
}

/// The number with the fewest digits that rounds to the 16-bit `value`.
double shortest_like(double value, DType dtype) {
  for (int digits = 1;; ++digits) {
    double near = 0;
    std::ignore = absl::SimpleAtod(absl::StrFormat("%.*e", digits - 1, value), &near);
    const runtime::ArrayPtr wide = runtime::Array::borrow({float64, {}}, &near);
    const runtime::ArrayPtr rounded =
        runtime::evaluate(runtime::Op::kCast, {{&wide}}, {static_cast<int64_t>(dtype)});
    if (element_at(*rounded, 0).as<double>() == value) return near;
  }
}

/// With no `precision`, the fewest digits that identify the value in its dtype.
template <class... Precision>
std::string digits(double value, DType dtype, std::chars_format format, Precision... precision) {
  std::array<char, 64> text{};
  char* const first = text.data();
  char* const last = first + text.size();
  if (runtime::is_narrow(dtype) && std::isfinite(value) && sizeof...(precision) == 0) {
    value = shortest_like(value, dtype);
  }
  if (dtype == float64) return {first, std::to_chars(first, last, value, format, precision...).ptr};
  return {first, std::to_chars(first, last, static_cast<float>(value), format, precision...).ptr};
}

/// A finite float's text, cut at the point and at the exponent.
struct Parts {
  std::string whole;
  std::string fraction;
  std::string exponent;  // As in "e+07"; empty in fixed notation.

  explicit Parts(const std::string& text) {
    const size_t e = std::min(text.find('e'), text.size());
    const size_t point = std::min(text.find('.'), e);
    whole = text.substr(0, point);
    if (point < e) fraction = text.substr(point + 1, e - point - 1);
    exponent = text.substr(e);
  }
};

Parts limited_digits(double value, DType dtype, std::chars_format format) {
  Parts parts(digits(value, dtype, format));
  if (parts.fraction.size() > kPrecision) {
    parts = Parts(digits(value, dtype, format, static_cast<int>(kPrecision)));
    parts.fraction.erase(parts.fraction.find_last_not_of('0') + 1);
  }
  return parts;
}

std::chars_format common_notation(std::span<const Number> numbers, DType dtype) {
  double smallest = std::numeric_limits<double>::infinity();
  double largest = 0;
  for (const Number& number : numbers) {
    const double magnitude = std::abs(number.as<double>());
    if (magnitude == 0 || !std::isfinite(magnitude)) continue;
    smallest = std::min(smallest, magnitude);
    largest = std::max(largest, magnitude);
  }
  const auto in_dtype = [&](double x) { return dtype < float64 ? static_cast<float>(x) : x; };
  const bool fixed = largest < large_limit(dtype, false) && smallest >= in_dtype(kSmallLimit) &&
                     in_dtype(largest / smallest) <= kSpreadLimit;
  return fixed ? std::chars_format::fixed : std::chars_format::scientific;
}

std::vector<std::string> format_floats(std::span<const Number> numbers, DType dtype) {
  const std::chars_format notation = common_notation(numbers, dtype);
  size_t fraction_width = 0;
  size_t exponent_width = 0;
  for (const Number& number : numbers) {
    if (!std::isfinite(number.as<double>())) continue;
    const Parts parts = limited_digits(number.as<double>(), dtype, notation);
    fraction_width = std::max(fraction_width, parts.fraction.size());
    exponent_width = std::max(exponent_width, parts.exponent.size());
  }
  const auto format = [&](const Number& number) {
    const auto value = number.as<double>();
    if (!std::isfinite(value)) return format_alone(number, dtype);
    Parts parts = limited_digits(value, dtype, notation);
    if (notation == std::chars_format::fixed) {
      parts.fraction.resize(fraction_width, ' ');
    } else {
      if (parts.fraction.size() < fraction_width) {
        parts = Parts(digits(value, dtype, notation, static_cast<int>(fraction_width)));
      }
      parts.exponent.insert(
          2, std::max(exponent_width, parts.exponent.size()) - parts.exponent.size(), '0');
    }
    return parts.whole + '.' + parts.fraction + parts.exponent;
  };
  std::vector<std::string> words(numbers.size());
  std::ranges::transform(numbers, words.begin(), format);
  return words;
}

}  // namespace

std::string format_alone(const Number& number, DType dtype) {
  if (dtype == bool_) return number.as<bool>() ? "True" : "False";
  if (runtime::is_integer(dtype)) return std::to_string(number.as<int64_t>());
  const auto value = number.as<double>();
  if (std::isnan(value)) return "nan";
  const double magnitude = std::abs(value);
  if (magnitude != 0 && (magnitude < kSmallLimit || magnitude >= large_limit(dtype, true))) {
    return digits(value, dtype, std::chars_format::scientific);
  }
  const std::string text = digits(value, dtype, std::chars_format::fixed);
  return value == std::floor(value) ? text + ".0" : text;
}

std::vector<std::string> format_together(std::span<const Number> numbers, DType dtype) {
  std::vector<std::string> words;
  if (runtime::is_float(dtype)) {
    words = format_floats(numbers, dtype);
  } else {
    for (const Number& number : numbers) words.push_back(format_alone(number, dtype));
  }
  size_t width = dtype == bool_ ? std::string("False").size() : 0;
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

}  // namespace dy2st::ops
