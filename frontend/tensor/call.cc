#include "frontend/tensor/call.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <ranges>
#include <string>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"

namespace dy2st::ops {
namespace {

constexpr size_t kMaxRank = 64;  // NumPy's.
// So that a size in bytes fits int64_t, whatever dtype the tensor is cast to.
constexpr int64_t kMaxElements = std::numeric_limits<int64_t>::max() / sizeof(double);
constexpr size_t kMaxSubjectsShown = 8;

}  // namespace

std::string text(const Extents& extents) { return to_string(Shape(extents)); }
std::string text(DType dtype) { return std::string(to_string(dtype)); }

trace::Complaint Call::complaint(std::string_view cause) const {
  trace::Complaint complaint{cause, name_, {}, subjects_.size() > kMaxSubjectsShown};
  for (const Subject& subject : subjects_ | std::views::take(kMaxSubjectsShown)) {
    const bool is_number = subject.tensor == nullptr;
    complaint.subjects.push_back(
        {is_number ? Type{subject.number, {}} : type_of(*subject.tensor), is_number});
  }
  return complaint;
}

void Call::fail(const std::string& cause) const { throw Error(complaint(cause).text()); }

void Call::check(const Tensor& ok, const Uses& details, const char* cause) const {
  trace::check(ok.handle(), details.handles(), [&] { return complaint(cause); });
}

int Call::axis(detail::Integer axis, int rank) const {
  const int64_t value = axis.value();
  if (value < -rank || value >= rank) {
    fail(absl::StrCat("axis ", value, " is out of range for rank ", rank));
  }
  return static_cast<int>(value < 0 ? value + rank : value);
}

void Call::require_valid(const Extents& extents) const {
  if (extents.size() > kMaxRank) {
    fail(absl::StrCat("rank ", extents.size(), " is above the limit of ", kMaxRank));
  }
  int64_t elements = 1;
  for (const int64_t extent : extents) {
    if (extent < 0) fail(absl::StrCat("the shape ", text(extents), " has a negative extent"));
    // An extent of 0 excuses nothing: a reduction or a stride may leave it out.
    if (__builtin_mul_overflow(elements, std::max<int64_t>(extent, 1), &elements) ||
        elements > kMaxElements) {
      fail(absl::StrCat("the shape ", text(extents), " is too large"));
    }
  }
}

Extents Call::valid_extents(const Shape& shape) const {
  Extents extents(shape.begin(), shape.end());
  require_valid(extents);
  return extents;
}

Extents Call::common_extents(const Extents& a, const Extents& b) const {
  if (b.empty() || a == b) return a;
  if (a.empty()) return b;
  Extents common = a.size() >= b.size() ? a : b;
  const Extents& shorter = a.size() >= b.size() ? b : a;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& extent = common[common.size() - shorter.size() + i];
    if (extent == 1) {
      extent = shorter[i];
    } else if (shorter[i] != 1 && shorter[i] != extent) {
      fail(absl::StrCat("the shapes ", text(a), " and ", text(b), " do not broadcast"));
    }
  }
  require_valid(common);
  return common;
}

void Call::require_broadcast(const Extents& from, const Extents& to) const {
  const auto stretches = [](int64_t given, int64_t wanted) {
    return given == wanted || given == 1;
  };
  if (from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(), stretches)) {
    return;
  }
  fail(absl::StrCat("the shape ", text(from), " does not broadcast to ", text(to)));
}

}  // namespace dy2st::ops
