// Laying a tensor out as NumPy's `print` does.
#include <cstddef>
#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "dy2st/tensor.h"
#include "frontend/tensor/element.h"
#include "frontend/tensor/number_format.h"
#include "frontend/trace/dispatch.h"
#include "runtime/array.h"

namespace dy2st {
namespace {

constexpr int64_t kMaxElementsInFull = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 75;
constexpr int64_t kEllipsis = -1;

class Printer {
 public:
  explicit Printer(const runtime::Array& array) : array_(&array) {}

  std::string text() {
    if (type().numel() == 0) return "[]";
    collect(0, 0);
    if (type().rank() == 0) return ops::format_alone(numbers_[0], type().dtype);
    words_ = ops::format_together(numbers_, type().dtype);
    write(0);
    return text_;
  }

 private:
  const runtime::Type& type() const { return array_->type(); }

  std::vector<int64_t> shown_positions(int axis) const {
    const int64_t extent = type().extents[axis];
    const bool summarise = type().numel() > kMaxElementsInFull && extent > 2 * kEdgeItems;
    std::vector<int64_t> positions;
    for (int64_t i = 0; i < extent; ++i) {
      if (summarise && i == kEdgeItems) {
        positions.push_back(kEllipsis);
        i = extent - kEdgeItems;
      }
      positions.push_back(i);
    }
    return positions;
  }

  /// Follows the strides, so that printing a huge view copies nothing.
  void collect(int axis, int64_t offset) {
    if (axis == type().rank()) {
      numbers_.push_back(ops::element_at(*array_, offset));
      return;
    }
    for (const int64_t i : shown_positions(axis)) {
      if (i != kEllipsis) collect(axis + 1, offset + (i * array_->strides()[axis]));
    }
  }

  void write(int axis) {
    const int inner_axes = type().rank() - axis - 1;
    text_ += '[';
    for (const int64_t i : shown_positions(axis)) {
      if (inner_axes == 0) {
        write_word(i == kEllipsis ? "..." : words_[next_word_++], i == 0);
        continue;
      }
      if (i != 0) text_.append(inner_axes, '\n').append(axis + 1, ' ');
      if (i == kEllipsis) {
        text_ += "...";
      } else {
        write(axis + 1);
      }
    }
    text_ += ']';
  }

  void write_word(const std::string& word, bool is_first) {
    const size_t brackets = type().rank();
    const size_t column = text_.size() - (text_.rfind('\n') + 1);  // npos wraps to 0.
    if (!is_first && column + 1 + word.size() + brackets > kLineWidth) {
      absl::StripTrailingAsciiWhitespace(&text_);
      text_.append(1, '\n').append(brackets, ' ');
    } else if (!is_first) {
      text_ += ' ';
    }
    text_ += word;
  }

  const runtime::Array* array_;
  std::vector<staged::Number> numbers_;
  std::vector<std::string> words_;
  size_t next_word_ = 0;
  std::string text_;
};

}  // namespace

std::ostream& operator<<(std::ostream& out, const Tensor& x) {
  return out << Printer(*trace::host_array(x.handle(), "operator<<")).text();
}

}  // namespace dy2st
