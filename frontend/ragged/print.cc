// Prints a ragged tensor as Python prints nested lists.
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>

#include "dy2st/ragged.h"
#include "frontend/ragged/levels.h"
#include "frontend/tensor/element.h"
#include "frontend/tensor/number_format.h"
#include "frontend/trace/dispatch.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

constexpr std::string_view kReader = "operator<<";
constexpr int64_t kMaxItemsInFull = 1000;
constexpr int64_t kEdgeItems = 3;

class Printer {
 public:
  explicit Printer(const RaggedTensor& x)
      : lists_(x, kReader), values_(trace::host_array(ops::values_in(x).handle(), kReader)) {
    int64_t items = 1;
    for (size_t axis = 0; axis < lists_.depth() && items > 0; ++axis) {
      const auto [first, count] = lists_.items(axis, items - 1);
      items = first + count;
      summarises_ |= items > kMaxItemsInFull;
    }
  }

  std::string text(size_t axis = 0, int64_t item = 0) const {
    if (axis == lists_.depth()) return element(item);
    const auto [first, count] = lists_.items(axis, item);
    const int64_t end = first + count;
    std::string list = "[";
    for (int64_t i = first; i < end; ++i) {
      if (i > first) list += ", ";
      if (summarises_ && i == first + kEdgeItems && i < end - kEdgeItems) {
        list += "..., ";
        i = end - kEdgeItems;
      }
      list += text(axis + 1, i);
    }
    return list + ']';
  }

 private:
  /// Follows the strides, so that printing a huge view copies nothing.
  std::string element(int64_t position) const {
    const runtime::Type& type = values_->type();
    int64_t offset = 0;
    for (int axis = type.rank(); axis-- > 0; position /= type.extents[axis]) {
      offset += position % type.extents[axis] * values_->strides()[axis];
    }
    return ops::format_alone(ops::element_at(*values_, offset), type.dtype);
  }

  detail::HostLists lists_;
  runtime::ArrayPtr values_;
  bool summarises_ = false;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const RaggedTensor& x) {
  return out << Printer(x).text();
}

}  // namespace dy2st
