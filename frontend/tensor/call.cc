#include "frontend/tensor/call.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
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

/// For factors that are positive, unless an earlier product has already overflowed.
Fact is_product_within(const Dim& a, const Dim& b, int64_t limit) {
  int64_t product = 0;
  if (!a.known() || !b.known()) return b.known() ? a <= limit / b : b <= limit / larger(a, 1);
  return !__builtin_mul_overflow(a.value(), b.value(), &product) && product <= limit;
}

}  // namespace

std::string text(DType dtype) { return std::string(to_string(dtype)); }

Extents first_axes(int count) {
  Extents axes(count);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

void Cause::add(const Dim& dim) {
  if (dim.known()) return absl::StrAppend(&text, dim.value());
  absl::StrAppend(&text, "$", details.size());
  details.push_back(dim.number());
}

void Cause::add(const Dims& dims) {
  text += '[';
  for (const Dim& dim : dims) {
    if (&dim != dims.data()) text += ',';
    add(dim);
  }
  text += ']';
}

void Cause::add(const Tensor& x) {
  add(to_string(x.dtype()));
  add(dims_of(x));
}

trace::Complaint Call::complaint(Cause& cause) const {
  trace::Complaint complaint{
      std::move(cause.text), name_, {}, subjects_.size() > kMaxSubjectsShown};
  for (const Subject& subject : subjects_ | std::views::take(kMaxSubjectsShown)) {
    const bool is_number = subject.tensor == nullptr;
    const Type type = is_number ? Type{subject.number, {}} : type_of(*subject.tensor);
    complaint.subjects.push_back({type, is_number});
    for (int axis = 0; axis < type.rank(); ++axis) {
      if (type.extents[axis] != runtime::kDynamic) continue;
      cause.details.push_back(dim_of(*subject.tensor, axis).number());
    }
  }
  return complaint;
}

void Call::check(const Fact& ok, Cause& cause) const {
  trace::Complaint made = complaint(cause);
  trace::check(ok.number(), cause.details, std::move(made));
}

void Call::fail(const std::string& cause) const {
  Cause words{cause, {}};
  check(false, words);
  __builtin_unreachable();
}

int Call::axis(const detail::Integer& axis, int rank) const {
  const int64_t value = axis.value();
  if (value < -rank || value >= rank) {
    fail(absl::StrCat("axis ", value, " is out of range for rank ", rank));
  }
  return static_cast<int>(value < 0 ? value + rank : value);
}

Extents Call::axes(const Axes& given, int rank) const {
  Extents positions;
  for (const int64_t each : given.values()) {
    const int position = axis(each, rank);
    require(std::ranges::find(positions, position) == positions.end(), "axis ", position,
            " is named twice");
    positions.push_back(position);
  }
  return positions;
}

Dim Call::product(const Dim& a, const Dim& b) const {
  require(is_product_within(larger(a, 1), larger(b, 1), kMaxElements) | (a == 0) | (b == 0), a,
          " times ", b, " elements are too many");
  return a * b;
}

void Call::require_valid(const Dims& dims) const {
  if (dims.size() > kMaxRank) {
    fail(absl::StrCat("rank ", dims.size(), " is above the limit of ", kMaxRank));
  }
  Dim elements = 1;
  Fact is_natural = true;
  Fact fits = true;
  for (const Dim& dim : dims) {
    is_natural = is_natural & (dim >= 0);
    // An extent of 0 excuses nothing: a reduction or a stride may leave it out.
    const Dim factor = larger(dim, 1);
    fits = fits & is_product_within(elements, factor, kMaxElements);
    elements = elements * factor;
  }
  require(is_natural, "the shape ", dims, " has a negative extent");
  require(fits, "the shape ", dims, " is too large");
}

Dims Call::valid_dims(const Shape& shape) const {
  Dims dims = dims_of(shape);
  require_valid(dims);
  return dims;
}

Dims Call::common_dims(const Dims& a, const Dims& b) const {
  Dims common = a.size() >= b.size() ? a : b;
  const Dims& shorter = a.size() >= b.size() ? b : a;
  Fact fit = true;
  int changes = 0;
  for (size_t i = 0; i < shorter.size(); ++i) {
    Dim& dim = common[common.size() - shorter.size() + i];
    const Dim& other = shorter[i];
    if (other.is(1) || (other.known() && dim.is(other.value()))) continue;
    fit = fit & can_broadcast(dim, other);
    if (dim.known() && !dim.is(1)) continue;
    dim = common_dim(dim, other);
    ++changes;
  }
  require(fit, "the shapes ", a, " and ", b, " do not broadcast");
  if (changes > 0 && common.size() > 1) require_valid(common);
  return common;
}

void Call::require_broadcast(const Dims& from, const Dims& to) const {
  Fact fit = from.size() <= to.size();
  for (size_t i = 1; i <= std::min(from.size(), to.size()); ++i) {
    const Dim& given = from[from.size() - i];
    fit = fit & ((given == 1) | (given == to[to.size() - i]));
  }
  require(fit, "the shape ", from, " does not broadcast to ", to);
}

}  // namespace dy2st::ops
