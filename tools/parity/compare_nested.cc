// Compares tensors, ragged or dense, as the nested lists that they stand for.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dy2st/parity/leaves.h"
#include "tools/parity/numbers.h"

namespace dy2st::parity {
namespace {

using detail::Literal;

bool is_float(DType dtype) { return dtype >= float16; }

/// bool, int64 or float64.
DType dtype_for(const Literal& lists) {
  if (const auto& number = lists.number()) {
    const DType dtype = Scalar(*number).dtype();
    return is_float(dtype) ? float64 : dtype == bool_ ? bool_ : int64;
  }
  DType widest = bool_;
  for (const Literal& item : lists.items()) widest = std::max(widest, dtype_for(item));
  return widest;
}

RaggedTensor from_literal(const Literal& lists) {
  return detail::with_stored_type(dtype_for(lists), [&]<class T>(T) { return ragged<T>(lists); });
}

class Side {
 public:
  explicit Side(const RaggedTensor& x)
      : lists_(x, "a ragged matcher"),
        dtype_(x.dtype()),
        numbers_(x.flat_values().to_vector<long double>()) {}

  bool has_floats() const { return is_float(dtype_); }
  bool is_number(size_t axis) const { return axis == lists_.depth(); }
  long double number(int64_t item) const { return numbers_[item]; }
  auto items(size_t axis, int64_t list) const { return lists_.items(axis, list); }

  std::string describe(size_t axis, int64_t item) const {
    if (!is_number(axis)) return absl::StrCat("a list of length ", items(axis, item).count);
    return detail::with_stored_type(
        readable_as(dtype_), [&]<class T>(T) { return number_text(static_cast<T>(number(item))); });
  }

 private:
  detail::HostLists lists_;
  DType dtype_;
  std::vector<long double> numbers_;
};

/// So that 0.1 in a list is the 0.1f of a tensor.
RaggedTensor as_meant(const Nested& side, const Nested& other) {
  const bool rounds = side.is_plain && !other.is_plain && side.value.dtype() == float64 &&
                      other.value.dtype() == float32;
  return rounds ? side.value.astype(float32) : side.value;
}

struct Walk {
  /// Its `where` is the path from these two items on.
  std::optional<Difference> first_difference(size_t axis, int64_t want, int64_t got) const {
    const auto here = [&] {
      return Difference{"", expected.describe(axis, want), actual.describe(axis, got)};
    };
    if (expected.is_number(axis) != actual.is_number(axis)) return here();
    if (expected.is_number(axis)) {
      return agree(expected.number(want), actual.number(got)) ? std::nullopt
                                                              : std::optional(here());
    }
    const auto wanted = expected.items(axis, want);
    const auto given = actual.items(axis, got);
    if (wanted.count != given.count) return here();
    for (int64_t i = 0; i < wanted.count; ++i) {
      if (auto difference = first_difference(axis + 1, wanted.first + i, given.first + i)) {
        difference->where = absl::StrCat("[", i, "]", difference->where);
        return difference;
      }
    }
    return std::nullopt;
  }

  bool agree(long double want, long double got) const {
    const double error = distance(want, got);
    return error == 0 || ((expected.has_floats() || actual.has_floats()) &&
                          is_tolerated(error, static_cast<double>(want), tolerance));
  }

  Side expected;
  Side actual;
  Tolerance tolerance;
};

}  // namespace

Nested::Nested(std::initializer_list<Literal> lists) : value(from_literal(lists)), is_plain(true) {}

std::optional<Difference> compare_nested(const Nested& expected, const Nested& actual,
                                         const Tolerance& tolerance) {
  const Walk walk{Side(as_meant(expected, actual)), Side(as_meant(actual, expected)), tolerance};
  if (auto difference = walk.first_difference(0, 0, 0)) {
    difference->where.insert(0, "value");
    return difference;
  }
  const int wanted = expected.value.ragged_rank();
  const int given = actual.value.ragged_rank();
  if (expected.is_plain || actual.is_plain || wanted == given) return std::nullopt;
  return Difference{"value.ragged_rank()", number_text(wanted), number_text(given)};
}

}  // namespace dy2st::parity
