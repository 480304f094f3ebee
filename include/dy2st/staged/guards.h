// Both sides of a tensor condition are traced, so host code that would crash on one must not run.
#pragma once

#include <cstddef>
#include <iterator>
#include <utility>

namespace dy2st::staged {

inline constexpr const char* kEmptyFault = "an empty container is read";
inline constexpr const char* kRangeFault = "an index is out of range for its container";

/// Fails the path being traced, which may never run, where going on could crash.
void require_valid(bool ok, const char* fault);

template <class T>
T&& not_null(T&& pointer) {
  require_valid(static_cast<bool>(pointer), "an empty pointer or optional is read");
  return std::forward<T>(pointer);
}

template <class T>
T&& not_null_iterator(T&& iterator) {
  require_valid(iterator.base() != nullptr, kEmptyFault);
  return std::forward<T>(iterator);
}

template <class T>
T&& not_empty(T&& container) {
  require_valid(!container.empty(), kEmptyFault);
  return std::forward<T>(container);
}

template <class T>
class Indexed {
 public:
  explicit Indexed(T&& container) : container_(container) {}

  template <class I>
  decltype(auto) at(I index) const {
    // A string's terminator, and the address just past an array, may be taken.
    constexpr bool kPastEnd = requires { container_.c_str(); };
    require_valid(static_cast<size_t>(index) < std::size(container_) + (kPastEnd ? 1 : 0),
                  kRangeFault);
    return std::forward<T>(container_)[index];
  }

 private:
  T& container_;
};
template <class T>
Indexed(T&&) -> Indexed<T>;

}  // namespace dy2st::staged
