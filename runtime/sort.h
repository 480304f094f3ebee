// Sorts integers, and gives other elements integer keys that order as they do.
#pragma once

#include <bit>
#include <cstdint>
#include <limits>
#include <span>
#include <type_traits>

namespace dy2st::runtime {

/// Ascending, on the calling thread. Nothing is allocated.
void sort_integers(std::span<int32_t> keys);
void sort_integers(std::span<int64_t> keys);

/// The keys of elements of T. NaN counts as the largest value.
template <class T>
class SortKeys {
 public:
  using Key = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

  explicit SortKeys(bool descending) : flip_(descending ? -1 : 0) {}

  /// Both zeros have one key, and so do all NaNs.
  Key tied(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      const Key bits = std::bit_cast<Key>(value);
      const Key magnitude = bits & kHighest;
      const Key is_nan = sign_of(kHighest - kNans - magnitude);
      const Key number = (magnitude ^ sign_of(bits)) - sign_of(bits);
      return ((number & ~is_nan) | (kHighest & is_nan)) ^ flip_;
    } else {
      return value ^ flip_;
    }
  }

  /// Keeps every bit, so -0 is below +0.
  Key exact(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      // The NaNs that have a sign wrap around to the top.
      return wrapping_add(mirrored(std::bit_cast<Key>(value)), -kNans) ^ flip_;
    } else {
      return value ^ flip_;
    }
  }

  /// Undoes `exact`.
  T value_of(Key key) const {
    if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(mirrored(wrapping_add(key ^ flip_, kNans)));
    } else {
      return static_cast<T>(key ^ flip_);
    }
  }

 private:
  using Unsigned = std::make_unsigned_t<Key>;
  static constexpr Key kHighest = std::numeric_limits<Key>::max();
  /// How many there are of each sign.
  static constexpr Key kNans = (Key{1} << (std::numeric_limits<T>::digits - 1)) - 1;

  /// -1 or 0.
  static Key sign_of(Key key) { return key >> std::numeric_limits<Key>::digits; }
  /// Reverses the order of the negative numbers.
  static Key mirrored(Key bits) { return bits ^ (sign_of(bits) & kHighest); }
  static Key wrapping_add(Key a, Key b) {
    return static_cast<Key>(static_cast<Unsigned>(a) + static_cast<Unsigned>(b));
  }

  Key flip_;
};

}  // namespace dy2st::runtime
