#include "frontend/tensor/subscript.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/ops.h"
#include "frontend/tensor/operands.h"

namespace dy2st::ops {
namespace {

Tensor from_front(const Tensor& indices, const Dim& extent) {
  const Tensor is_negative = indices < 0;
  return where(is_negative, indices + extent.operand(), indices);
}

/// `is_unused` excuses any index.
void require_in_range(const Call& call, const Dim& index, int axis, const Dim& extent,
                      const Fact& is_unused = false) {
  call.require(((index < extent) & (index >= 0 - extent)) | is_unused, "index ", index,
               " is out of range for axis ", axis, " with extent ", extent);
}

bool are_plain_positions(const Tensor& indices, int64_t extent) {
  constexpr int64_t kFew = 256;
  if (indices.numel() > kFew) {
    return all(primitive(Op::kUnsignedLess, {indices, constant(extent, int64)})).item<bool>();
  }
  return std::ranges::all_of(indices.data<int64_t>(),
                             [&](int64_t index) { return index >= 0 && index < extent; });
}

Tensor as_int64(const Call& call, const Tensor& indices) {
  if (!runtime::is_integer(indices.dtype())) {
    call.require(false, "the index ", indices, " does not hold integers");
  }
  return cast(indices, int64);
}

void require_all_in_range(const Call& call, const Tensor& indices, int axis, const Dim& extent) {
  const Dim lowest(reduce_all(Op::kMin, indices));
  const Dim highest(reduce_all(Op::kMax, indices));
  require_in_range(call, pick(lowest < 0 - extent, lowest, highest), axis, extent,
                   count_of(indices) == 0);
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

Tensor checked_positions(const Call& call, const Tensor& indices, int axis, const Dim& extent) {
  Tensor wide = as_int64(call, indices);
  // Eager code can afford to look, and seldom has more to do.
  if (!detail::recording && are_plain_positions(wide, extent.value())) return wide;
  if (wide.ndim() == 0) {
    const Dim index(wide);
    require_in_range(call, index, axis, extent);
    return constant(Scalar(pick(index < 0, index + extent, index).number()), int64);
  }
  require_all_in_range(call, wide, axis, extent);
  return from_front(wide, extent);
}

Tensor checked_indices(const Call& call, const Tensor& indices, int axis, const Dim& extent) {
  Tensor wide = as_int64(call, indices);
  if (detail::recording || !are_plain_positions(wide, extent.value())) {
    require_all_in_range(call, wide, axis, extent);
  }
  return wide;
}

Tensor without_leading_ones(const Call& call, const Tensor& x, const Dims& to) {
  if (std::cmp_less_equal(x.ndim(), to.size())) return x;
  Dims dims = dims_of(x);
  for (; dims.size() > to.size(); dims.erase(dims.begin())) {
    call.require(dims.front() == 1, "the shape ", dims, " does not broadcast to ", to);
  }
  return reshaped(x, dims);
}

Subscript::Subscript(const Call& call, Dims dims, std::span<const Index> indices)
    : call_(&call), extents_(std::move(dims)) {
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

void Subscript::add_range(const Dim& start, int64_t step, const Dim& length) {
  ranges_.add(start);
  ranges_.add(step);
  ranges_.add(length);
  window_extents_.push_back(length);
}

void Subscript::add_slice(const Slice& slice) {
  if (slice.step() == 0) call_->fail("the step of a slice cannot be 0");
  const Dim& extent = extents_[next_axis()];
  sliced_axes_.push_back(next_axis());
  if (!slice.start() && !slice.stop() && slice.step() == 1) {
    sliced_extents_.push_back(extent);
    return add_range(0, 1, extent);
  }
  // All steps past the extent are alike, and a stride must not overflow.
  const int64_t longest =
      extent.known() ? std::max<int64_t>(extent.value(), 1 << 20) : int64_t{1} << 60;
  const int64_t step = std::clamp(slice.step(), -longest, longest);
  const Dim lowest = step > 0 ? 0 : -1;
  const Dim highest = lowest + extent;
  const auto resolve = [&](const Slice::Bound& bound, const Dim& omitted) {
    if (!bound) return omitted;
    Dim given(bound->number());
    if (given.is(0) && step > 0) return given;
    return pick(given < 0, larger(given + extent, lowest), smaller(given, highest));
  };
  const Dim start = resolve(slice.start(), step > 0 ? lowest : highest);
  const Dim stop = resolve(slice.stop(), step > 0 ? highest : lowest);
  const int64_t stride = std::abs(step);
  const Dim length = (larger(step > 0 ? stop - start : start - stop, 0) + (stride - 1)) / stride;
  sliced_extents_.push_back(length);
  window_is_everything_ = false;
  add_range(pick(length > 0, start, 0), step, length);
}

void Subscript::add_integer(const Scalar& index) {
  require_fit(*call_, index, int64);
  const Dim& extent = extents_[next_axis()];
  const Dim given(staged::convert(index.number(), staged::Kind::kI64));
  require_in_range(*call_, given, next_axis(), extent);
  const Dim position = pick(given < 0, given + extent, given);
  // As an attribute, each new index would need a new graph.
  if (detail::recording) return add_position(constant(Scalar(position.number()), int64));
  window_is_everything_ = false;
  add_range(position, 1, 1);
}

void Subscript::add_position(Tensor position) {
  window_is_everything_ = false;
  ranges_.add(std::move(position));
  ranges_.add(1);
  ranges_.add(1);
  window_extents_.emplace_back(1);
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
  const Dims covered(extents_.begin() + axis, extents_.begin() + axis + mask.ndim());
  call_->require(are_equal(dims_of(mask), covered), "the mask ", mask,
                 " does not match the extents ", covered, " from axis ", axis);
  gathers_.push_back({mask, true, axis, mask.ndim(), count_of(covered)});
  for (const Dim& extent : covered) add_range(0, 1, extent);
}

Tensor Subscript::window(const Tensor& x) const {
  if (window_is_everything_) return x;
  return ranges_.apply(Op::kSlice, {x});
}

void Subscript::replace_window(Tensor& x, const Tensor& values) const {
  ranges_.apply_in_place(x, Op::kUpdate, {x, values});
}

Tensor Subscript::merged_positions() const {
  Tensor merged;
  for (const Gather& gather : gathers_) {
    const Tensor positions =
        gather.is_mask ? primitive(Op::kNonzero, {flattened(gather.values)}) : gather.values;
    if (&gather == gathers_.data()) {
      merged = positions;
    } else {
      call_->common_dims(dims_of(merged), dims_of(positions));
      merged = merged * gather.extent.operand() + positions;
    }
  }
  return merged;
}

Subscript::Layout Subscript::layout() const {
  Layout layout;
  layout.axis = gather_place_.value_or(0);
  layout.positions = merged_positions();

  Extents gathered_axes;
  Dim gathered_extent = 1;
  for (int axis = 0; axis < next_axis(); ++axis) {
    if (std::ranges::binary_search(sliced_axes_, axis)) continue;
    gathered_axes.push_back(axis);
    gathered_extent = gathered_extent * window_extents_[axis];
  }
  const auto with_gathered = [&]<class Axes>(Axes sliced, const Axes& gathered) {
    sliced.insert(sliced.begin() + layout.axis, gathered.begin(), gathered.end());
    return sliced;
  };
  layout.order = with_gathered(sliced_axes_, gathered_axes);
  layout.merged = with_gathered(sliced_extents_, Dims{gathered_extent});
  layout.result = with_gathered(sliced_extents_, dims_of(layout.positions));
  call_->require_valid(layout.result);
  return layout;
}

Tensor Subscript::arranged(const Tensor& x, const Layout& plan) const {
  Tensor ordered = permuted(window(x), plan.order);
  if (plan.merged.size() == plan.order.size()) return ordered;
  return reshaped(ordered, plan.merged);
}

Tensor Subscript::read(const Tensor& x) const {
  if (!gather_place_) return window(x);
  if (gathers_.empty()) return reshaped(window(x), sliced_extents_);
  const Layout plan = layout();
  const Tensor source = arranged(x, plan);
  return primitive(Op::kTake, {source, plan.positions}, {plan.axis});
}

Tensor Subscript::fit(const Tensor& value, const Dims& dims) const {
  const Tensor trimmed = without_leading_ones(*call_, value, dims);
  call_->require_broadcast(dims_of(trimmed), dims);
  return broadcast(trimmed, dims);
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
  Dims entries = plan.merged;
  entries[plan.axis] = count_of(positions);
  const Tensor values = reshaped(fit(value, plan.result), entries);
  if (window_is_everything_ && std::ranges::is_sorted(plan.order) &&
      plan.merged.size() == extents_.size()) {
    primitive_in_place(x, Op::kPut, {x, positions, values}, {plan.axis});
    return;
  }
  Dims ordered;
  for (const int64_t axis : plan.order) ordered.push_back(window_extents_[axis]);
  Tensor part = arranged(x, plan);
  primitive_in_place(part, Op::kPut, {part, positions, values}, {plan.axis});
  replace_window(x, permuted(reshaped(part, ordered), inverse(plan.order)));
}

void Subscript::write_masked(Tensor& x, const Tensor& values) const {
  const Gather& mask = gathers_[0];
  Dims aligned(window_extents_.size(), 1);
  std::copy_n(extents_.begin() + mask.first_axis, mask.axes, aligned.begin() + mask.first_axis);
  const Tensor selected = broadcast(reshaped(mask.values, aligned), window_extents_);
  Tensor changed = primitive(Op::kSelect, {selected, values, window(x)});
  if (window_is_everything_) {
    x = std::move(changed);
  } else {
    replace_window(x, changed);
  }
}

}  // namespace dy2st::ops
