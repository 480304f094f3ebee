// Prints a ragged tensor as Python prints nested lists.
#include "frontend/ragged/print.h"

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

using Element = absl::FunctionRef<std::string(int64_t)>;

class Printer {
 public:
  Printer(const detail::HostLists& lists, Element element) : lists_(&lists), element_(element) {
    int64_t items = 1;
    for (size_t axis = 0; axis < lists_->depth() && items > 0; ++axis) {
      const auto [first, count] = lists_->items(axis, items - 1);
      items = first + count;
      summarises_ |= items > kMaxItemsInFull;
    }
  }

  std::string text(size_t axis = 0, int64_t item = 0) const {
    if (axis == lists_->depth()) return element_(item);
    const auto [first, count] = lists_->items(axis, item);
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
  const detail::HostLists* lists_;
  Element element_;
  bool summarises_ = false;
};

/// Follows the strides, so that printing a huge view copies nothing.
std::string number_text(const runtime::Array& values, int64_t position) {
  const runtime::Type& type = values.type();
  int64_t offset = 0;
  for (int axis = type.rank(); axis-- > 0; position /= type.extents[axis]) {
    offset += position % type.extents[axis] * values.strides()[axis];
  }
  return ops::format_alone(ops::element_at(values, offset), type.dtype);
}

}  // namespace

std::string ops::lists_text(const detail::HostLists& lists, Element element) {
  return Printer(lists, element).text();
}

std::ostream& operator<<(std::ostream& out, const RaggedTensor& x) {
  const runtime::ArrayPtr values = trace::host_array(ops::values_in(x).handle(), kReader);
  return out << ops::lists_text(detail::HostLists(x, kReader),
                                [&](int64_t position) { return number_text(*values, position); });
}

}  // namespace dy2st
