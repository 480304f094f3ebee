// Joins and compares runs of bytes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/array.h"
#include "runtime/element.h"
#include "runtime/kernels/kernels.h"
#include "runtime/threads.h"

namespace dy2st::runtime::kernels {
namespace {

std::string_view bytes_of(const Array& array) {
  return {reinterpret_cast<const char*>(array.contiguous_data()),
          static_cast<size_t>(array.numel())};
}

/// Reads an int64 vector where it is, since it is often a broadcast.
class Integers {
 public:
  explicit Integers(const Array& array)
      : first_(elements<int64_t>(array)), stride_(array.strides()[0]) {}

  int64_t operator[](int64_t i) const { return first_[i * stride_]; }

 private:
  const int64_t* first_;
  int64_t stride_;
};

class Runs {
 public:
  explicit Runs(Operands parts)
      : begins_(**parts[0]),
        lengths_(**parts[1]),
        bytes_(bytes_of(**parts[2])),
        size_(std::min((*parts[0])->numel(), (*parts[1])->numel())) {}

  int64_t size() const { return size_; }
  /// All the bytes from where a run begins.
  std::string_view from(int64_t i) const {
    return bytes_.substr(std::min<size_t>(begins_[i], bytes_.size()));
  }
  size_t length(int64_t i) const { return std::max<int64_t>(lengths_[i], 0); }
  std::string_view operator[](int64_t i) const { return from(i).substr(0, length(i)); }

 private:
  Integers begins_;
  Integers lengths_;
  std::string_view bytes_;
  int64_t size_;
};

/// Fills an array from the front, and drops what does not fit.
class Output {
 public:
  explicit Output(const Array& array) : next_(elements<char>(array)), room_(array.numel()) {}

  /// Adds the first `length` of `bytes`.
  void add(std::string_view bytes, size_t length) {
    // A copy of fixed size needs no call. What it writes in excess is overwritten next.
    constexpr size_t kShort = 16;
    const size_t most = std::min(bytes.size(), room_);
    length = std::min(length, most);
    if (length <= kShort && most >= kShort) {
      std::memcpy(next_, &bytes.front(), kShort);
    } else if (length == 1) {
      *next_ = bytes[0];
    } else {
      std::copy_n(bytes.begin(), length, next_);
    }
    next_ += length;
    room_ -= length;
  }
  void pad() { std::fill_n(next_, room_, 0); }

 private:
  char* next_;
  size_t room_;
};

}  // namespace

void join_runs(const Array& result, Operands operands, const Attributes& /*attributes*/) {
  const Runs runs(operands);
  Output out(result);
  if (operands.size() == 3) {
    for (int64_t i = 0; i < runs.size(); ++i) out.add(runs.from(i), runs.length(i));
    return out.pad();
  }
  const Integers splits(**operands[3]);
  const std::string_view separator = bytes_of(**operands[4]);
  for (int64_t row = 1, limit = (*operands[3])->numel(), i = 0; row < limit; ++row) {
    for (const int64_t end = std::min(splits[row], runs.size()); i < end; ++i) {
      out.add(runs.from(i), runs.length(i));
      if (i + 1 < end) out.add(separator, separator.size());
    }
  }
  out.pad();
}

void compare_runs(const Array& result, Operands operands, const Attributes& attributes) {
  constexpr int64_t kCost = 8;
  const Runs a(operands);
  const Runs b(operands.subspan(3));
  const bool orders = attributes[0] == static_cast<int64_t>(Op::kLess);
  const int64_t count = std::min({a.size(), b.size(), result.numel()});
  Bool* out = elements<Bool>(result);
  parallel_for(count, count * kCost, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      out[i] = static_cast<Bool>(orders ? a[i] < b[i] : a[i] != b[i]);
    }
  });
  std::fill(out + count, out + result.numel(), Bool{});
}

}  // namespace dy2st::runtime::kernels
