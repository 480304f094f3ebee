#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "dy2st/parity/leaves.h"
#include "tools/parity/numbers.h"

namespace dy2st::parity {
namespace {

std::string describe(const Leaf& leaf) {
  if (const auto* text = std::get_if<std::string>(&leaf.value)) return *text;
  if (const auto* number = std::get_if<double>(&leaf.value)) return number_text(*number);
  if (const auto* strings = std::get_if<StringTensor>(&leaf.value)) {
    return strings->defined() ? "string" + to_string(strings->shape()) : "undefined strings";
  }
  const auto& tensor = std::get<Tensor>(leaf.value);
  if (!tensor.defined()) return "an undefined tensor";
  return absl::StrCat(std::string(to_string(tensor.dtype())), to_string(tensor.shape()));
}

std::string index_text(const Shape& shape, int64_t position) {
  if (shape.empty()) return "";
  std::vector<int64_t> index(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    index[axis] = position % shape[axis];
    position /= shape[axis];
  }
  return absl::StrCat(" at index [", absl::StrJoin(index, ","), "]");
}

/// A string, of which a long one shows only the part around `byte`.
std::string excerpt(std::string_view text, size_t byte) {
  constexpr size_t kAround = 40;
  const size_t first = byte - std::min(byte, kAround);
  return absl::StrCat(first > 0 ? absl::StrCat("from byte ", first, ", ") : "",
                      detail::quoted_string(text.substr(first, 2 * kAround)),
                      text.size() > first + (2 * kAround) ? "..." : "");
}

class Comparer {
 public:
  explicit Comparer(const Tolerance& tolerance) : tolerance_(tolerance) {}

  void add(const Leaf& expected, const Leaf& actual) {
    const auto* tensor = std::get_if<Tensor>(&expected.value);
    const auto* number = std::get_if<double>(&expected.value);
    const auto* strings = std::get_if<StringTensor>(&expected.value);
    if (expected.path != actual.path) {
      differ({"the next part", expected.path, actual.path});
    } else if (number != nullptr && std::holds_alternative<double>(actual.value)) {
      if (!agree(*number, std::get<double>(actual.value))) differ(expected, actual);
    } else if (expected.value.index() != actual.value.index() ||
               describe(expected) != describe(actual)) {
      differ(expected, actual);
    } else if (strings != nullptr && strings->defined()) {
      add_strings(expected.path, *strings, std::get<StringTensor>(actual.value));
    } else if (tensor != nullptr && tensor->defined()) {
      const DType dtype = readable_as(tensor->dtype());
      detail::with_stored_type(dtype, [&]<class T>(T) {
        add_elements<T>(expected.path, tensor->astype(dtype),
                        std::get<Tensor>(actual.value).astype(dtype));
      });
    }
  }

  void differ(Difference difference) {
    if (!comparison_.first_difference) comparison_.first_difference = std::move(difference);
  }

  const Comparison& comparison() const { return comparison_; }

 private:
  void differ(const Leaf& expected, const Leaf& actual) {
    differ({expected.path, describe(expected), describe(actual)});
  }

  void add_strings(const std::string& path, const StringTensor& expected,
                   const StringTensor& actual) {
    const auto want = detail::HostStrings::of(expected, "a comparison");
    const auto got = detail::HostStrings::of(actual, "a comparison");
    for (size_t i = 0; i < want.size(); ++i) {
      if (want[i] == got[i]) continue;
      const size_t byte = std::ranges::mismatch(want[i], got[i]).in1 - want[i].begin();
      return differ({path + index_text(expected.shape(), static_cast<int64_t>(i)),
                     excerpt(want[i], byte), excerpt(got[i], byte)});
    }
  }

  template <class T>
  void add_elements(const std::string& path, const Tensor& expected, const Tensor& actual) {
    const std::span<const T> want = expected.data<T>();
    const std::span<const T> got = actual.data<T>();
    for (size_t i = 0; i < want.size(); ++i) {
      if (agree(want[i], got[i]) || comparison_.first_difference) continue;
      differ({path + index_text(expected.shape(), static_cast<int64_t>(i)), number_text(want[i]),
              number_text(got[i])});
    }
  }

  template <class T>
  bool agree(T expected, T actual) {
    const double error = distance(expected, actual);
    comparison_.largest_error = std::max(comparison_.largest_error, error);
    return error == 0 || (std::is_floating_point_v<T> &&
                          is_tolerated(error, static_cast<double>(expected), tolerance_));
  }

  Tolerance tolerance_;
  Comparison comparison_;
};

}  // namespace

Comparison compare(const Leaves& expected, const Leaves& actual, const Tolerance& tolerance) {
  Comparer comparer(tolerance);
  for (size_t i = 0; i < std::min(expected.size(), actual.size()); ++i) {
    comparer.add(expected[i], actual[i]);
  }
  if (expected.size() != actual.size()) {
    comparer.differ(
        {"the number of parts", number_text(expected.size()), number_text(actual.size())});
  }
  return comparer.comparison();
}

}  // namespace dy2st::parity
