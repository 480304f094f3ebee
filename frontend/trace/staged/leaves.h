// Copying one host object's tensors and numbers to another's, leaf by leaf.
#pragma once

#include <cstdint>

#include "frontend/trace/layout.h"
#include "frontend/trace/tracer.h"

namespace dy2st::staged {

struct Difference {
  enum class What : uint8_t { kNone, kLength, kHostValue };
  What what = What::kNone;
  size_t target_length = 0;
  size_t source_length = 0;
};

/// Makes one leaf of each two containers that are to be copied as lists: either is staged, or their
/// lengths differ and may. `change` allows that where the object itself is a container.
void fold_lists(trace::Tracer& tracer, trace::Leaves& target, trace::Leaves& source,
                ChangeEnd change = nullptr);

/// Finds what keeps `copy_leaves` from making the target equal to the source.
Difference compare_structure(const trace::Leaves& target, const trace::Leaves& source);
void copy_leaves(trace::Tracer& tracer, const trace::Leaves& target, const trace::Leaves& source);

inline detail::Handle& handle_at(const trace::Leaf& leaf) {
  return *reinterpret_cast<detail::Handle*>(leaf.address);
}

}  // namespace dy2st::staged
