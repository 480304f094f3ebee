#include "frontend/tensor/subscript.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/substitute.h"
#include "dy2st/ops.h"
#include "frontend/tensor/operands.h"

namespace dy2st::ops {
namespace {

constexpr const char* kOutOfRange = "index $0 is out of range for axis $1 with extent $2";

Tensor from_front(const Tensor& indices, int64_t extent) {
  const Tensor is_negative = indices < 0;
  return where(is_negative, indices + extent, indices);
}

bool are_plain_positions(const Tensor& indices, int64_t extent) {
  constexpr int64_t kFew = 256;
  if (indices.numel() > kFew) {
    return all(primitive(Op::kUnsignedLess, {indices, constant(extent, int64)})).item<bool>();
  }
  return std::ranges::all_of(indices.data<int64_t>(),
                             [&](int64_t index) { return index >= 0 && index < extent; });
}

bool is_mask(const Index& index) {
  return index.tensor() != nullptr && index.tensor()->dtype() == bool_;
}

Extents inverse(const Extents& order) {
  Extents axes(order.size());
  for (size_t i = 0; i < order.size(); ++i) axes[order[i]] = static_cast<int64_t>(i);
  return axes;
}

}  // namespace

Tensor checked_positions(const Call& call, const Tensor& indices, int axis, int64_t extent) {
  if (!runtime::is_integer(indices.dtype())) {
    call.fail(absl::StrCat("the index ", to_string(type_of(indices)), " does not hold integers"));
  }
  Tensor wide = cast(indices, int64);
  // Eager code can afford to look, and seldom has more to do.
  if (!detail::recording && are_plain_positions(wide, extent)) return wide;
  const auto check = [&](const Tensor& index, const Tensor& position) {
    const Tensor limit = constant(extent, int64);
    call.check(primitive(Op::kUnsignedLess, {position, limit}),
               {index, constant(axis, int64), limit}, kOutOfRange);
  };
  Tensor positions = from_front(wide, extent);
  if (wide.ndim() == 0) {
    check(wide, positions);
  } else if (wide.numel() > 0) {
    const Tensor lowest = min(wide);
    const Tensor highest = max(wide);
    const Tensor worst = where(lowest < -extent, lowest, highest);
    check(worst, from_front(worst, extent));
  }
  return positions;
}

Tensor without_leading_ones(const Tensor& x, int rank) {
  Extents extents = type_of(x).extents;
  while (std::cmp_greater(extents.size(), rank) && extents.front() == 1) {
    extents.erase(extents.begin());
  }
  return reshaped(x, extents);
}

Subscript::Subscript(const Call& call, Extents extents, std::span<const Index> indices)
    : call_(&call), extents_(std::move(extents)) {
  size_t indexed = 0;
  for (const Index& index : indices) indexed += is_mask(index) ? index.tensor()->ndim() : 1;
  if (indexed > extents_.size()) {
    call.fail(absl::StrCat("too many indices: ", indexed, " for rank ", extents_.size()));
  }
  for (const Index& index : indices) add(index);
  for (; indexed < extents_.size(); ++indexed) add_slice(Slice());
}

void Subscript::add(const Index& index) {
  if (const Slice* slice = index.slice()) {
    add_slice(*slice);
    return;
  }
  // NumPy's rule: gathered axes stay in place if no slice stands between the other indices,
  // integers included, and come first otherwise.
  const int place = static_cast<int>(sliced_axes_.size());
  gather_place_ = gather_place_.value_or(place) == place ? place : 0;
  if (const Scalar* integer = index.integer()) {
    add_integer(*integer);
  } else if (is_mask(index)) {
    add_mask(*index.tensor());
  } else {
    add_tensor(*index.tensor());
  }
}

void Subscript::add_range(int64_t start, int64_t step, int64_t length) {
  ranges_.insert(ranges_.end(), {start, step, length});
  window_extents_.push_back(length);
}

void Subscript::add_slice(const Slice& slice) {
  if (slice.step() == 0) call_->fail("the step of a slice cannot be 0");
  const int64_t extent = extents_[next_axis()];
  // It must be possible to negate the step.
  const int64_t step = std::max(slice.step(), -std::numeric_limits<int64_t>::max());
  const int64_t lowest = step > 0 ? 0 : -1;
  const int64_t highest = lowest + extent;
  const auto resolve = [&](const Slice::Bound& bound, int64_t omitted) {
    if (!bound) return omitted;
    return std::clamp(bound->value() + (bound->value() < 0 ? extent : 0), lowest, highest);
  };
  const int64_t start = resolve(slice.start(), step > 0 ? lowest : highest);
  const int64_t stop = resolve(slice.stop(), step > 0 ? highest : lowest);
  const int64_t distance = step > 0 ? stop - start : start - stop;
  const int64_t length = distance > 0 ? ((distance - 1) / std::max(step, -step)) + 1 : 0;
  sliced_axes_.push_back(next_axis());
  sliced_extents_.push_back(length);
  add_range(length > 0 ? start : 0, length > 1 ? step : 1, length);
}

void Subscript::add_integer(const Scalar& index) {
  if (!index.number().known()) {
    add_tensor(from_number(*call_, index, int64));
    return;
  }
  require_fit(*call_, index, int64);
  const int64_t extent = extents_[next_axis()];
  const auto value = index.number().as<int64_t>();
  if (value < -extent || value >= extent) {
    call_->fail(absl::Substitute(kOutOfRange, value, next_axis(), extent));
  }
  const int64_t position = value < 0 ? value + extent : value;
  if (detail::recording) {  // As an attribute, each new index would need a new graph.
    add_position(constant(position, int64));
  } else {
    add_range(position, 1, 1);
  }
}

void Subscript::add_position(Tensor position) {
  positions_.push_back(std::move(position));
  add_range(runtime::kDynamic, 1, 1);
}

void Subscript::add_tensor(const Tensor& indices) {
  const int axis = next_axis();
  Tensor positions = checked_positions(*call_, indices, axis, extents_[axis]);
  if (indices.ndim() == 0) {
    add_position(std::move(positions));
    return;
  }
  gathers_.push_back({std::move(positions), false, axis, 1, extents_[axis]});
  add_range(0, 1, extents_[axis]);
}

void Subscript::add_mask(const Tensor& mask) {
  const int axis = next_axis();
  const Extents covered(extents_.begin() + axis, extents_.begin() + axis + mask.ndim());
  if (type_of(mask).extents != covered) {
    call_->fail(absl::StrCat("the mask ", to_string(type_of(mask)), " does not match the extents ",
                             text(covered), " from axis ", axis));
  }
  gathers_.push_back({mask, true, axis, mask.ndim(), mask.numel()});
  for (const int64_t extent : covered) add_range(0, 1, extent);
}

bool Subscript::window_is_everything() const {
  const auto is_negative = [](int64_t value) { return value < 0; };  // A reversal, or kDynamic.
  return window_extents_ == extents_ && std::ranges::none_of(ranges_, is_negative);
}

Uses Subscript::with_positions(Uses operands) const {
  operands.append(positions_);
  return operands;
}

Tensor Subscript::window(const Tensor& x) const {
  if (window_is_everything()) return x;
  return primitive(Op::kSlice, with_positions({x}), ranges_);
}

void Subscript::replace_window(Tensor& x, const Tensor& values) const {
  primitive_in_place(x, Op::kUpdate, with_positions({x, values}), ranges_);
}

Tensor Subscript::merged_positions() const {
  Tensor merged;
  for (const Gather& gather : gathers_) {
    const Tensor positions =
        gather.is_mask ? primitive(Op::kNonzero, {flattened(gather.values)}) : gather.values;
    if (&gather == gathers_.data()) {
      merged = positions;
    } else {
      call_->common_extents(type_of(merged).extents, type_of(positions).extents);
      merged = merged * gather.extent + positions;
    }
  }
  return merged;
}

Subscript::Layout Subscript::layout() const {
  Layout layout;
  layout.axis = gather_place_.value_or(0);
  layout.positions = merged_positions();

  Extents gathered_axes;
  int64_t gathered_extent = 1;
  for (int axis = 0; axis < next_axis(); ++axis) {
    if (std::ranges::binary_search(sliced_axes_, axis)) continue;
    gathered_axes.push_back(axis);
    gathered_extent *= window_extents_[axis];
  }
  const auto with_gathered = [&](Extents sliced, const Extents& gathered) {
    sliced.insert(sliced.begin() + layout.axis, gathered.begin(), gathered.end());
    return sliced;
  };
  layout.order = with_gathered(sliced_axes_, gathered_axes);
  layout.merged = with_gathered(sliced_extents_, {gathered_extent});
  layout.result = with_gathered(sliced_extents_, type_of(layout.positions).extents);
  call_->require_valid(layout.result);
  return layout;
}

Tensor Subscript::read(const Tensor& x) const {
  if (gathers_.empty()) return reshaped(window(x), sliced_extents_);
  const Layout plan = layout();
  const Tensor source = reshaped(permuted(window(x), plan.order), plan.merged);
  return primitive(Op::kTake, {source, plan.positions}, {plan.axis});
}

Tensor Subscript::fit(const Tensor& value, const Extents& extents) const {
  const Tensor trimmed = without_leading_ones(value, static_cast<int>(extents.size()));
  call_->require_broadcast(type_of(trimmed).extents, extents);
  return broadcast(trimmed, extents);
}

void Subscript::write(Tensor& x, const Tensor& value) const {
  if (!gathers_.empty()) {
    scatter(x, value);
  } else if (value.ndim() == 0) {
    replace_window(x, value);
  } else {
    replace_window(x, reshaped(fit(value, sliced_extents_), window_extents_));
  }
}

void Subscript::scatter(Tensor& x, const Tensor& value) const {
  const Layout plan = layout();
  const Tensor positions = flattened(plan.positions);
  Extents entries = plan.merged;
  entries[plan.axis] = positions.numel();
  const Tensor values = reshaped(fit(value, plan.result), entries);
  if (window_is_everything() && std::ranges::is_sorted(plan.order) && plan.merged == extents_) {
    primitive_in_place(x, Op::kPut, {x, positions, values}, {plan.axis});
    return;
  }
  Extents ordered;
  for (const int64_t axis : plan.order) ordered.push_back(window_extents_[axis]);
  Tensor part = reshaped(permuted(window(x), plan.order), plan.merged);
  primitive_in_place(part, Op::kPut, {part, positions, values}, {plan.axis});
  replace_window(x, permuted(reshaped(part, ordered), inverse(plan.order)));
}

void Subscript::write_masked(Tensor& x, const Tensor& values) const {
  const Gather& mask = gathers_[0];
  Extents aligned(window_extents_.size(), 1);
  std::copy_n(extents_.begin() + mask.first_axis, mask.axes, aligned.begin() + mask.first_axis);
  const Tensor selected = broadcast(reshaped(mask.values, aligned), window_extents_);
  Tensor changed = primitive(Op::kSelect, {selected, values, window(x)});
  if (window_is_everything()) {
    x = std::move(changed);
  } else {
    replace_window(x, changed);
  }
}

}  // namespace dy2st::ops
