// The standard algorithms that conditions are commonly written with, for unknown numbers.
#pragma once

#include "dy2st/staged/arithmetic.h"
#include "dy2st/staged/control.h"
#include "dy2st/staged/objects.h"

namespace dy2st::staged {

/// `std::count`, comparing as `Common`.
template <class Common, class Iterator>
Num<long> count(Iterator first, Iterator last, const Num<Common>& wanted) {
  Num<long> matches = known(0L);
  for (; first != last; ++first) {
    const Num<bool> is_match = read(*first).template to<Common>().compare(Operator::kEQ, wanted);
    matches = matches.apply(Operator::kAdd, is_match.to<long>());
  }
  return matches;
}

template <class Common, class Set>
Num<long> count(const Set& set, const Num<Common>& wanted) {
  if (wanted.known()) return known(static_cast<long>(set.count(wanted.template as<Common>())));
  return count(set.begin(), set.end(), wanted);
}

/// Whether the predicate, which has a staged copy, gives `wanted` for some element.
template <class Iterator, class Predicate>
Num<bool> any_gives(Frame& frame, bool wanted, Iterator first, Iterator last, Predicate predicate) {
  Num<bool> found = known(false);
  for (; first != last && !(found.known() && found.as<bool>()); ++first) {
    found = choose(
        frame, found, [] { return known(true); },
        [&] {
          Carry carry;
          const Call call(frame, "a predicate", Call::kAnyCallee, nullptr, carry.at(0, 0));
          return returned(carry, predicate(*first)).compare(Operator::kEQ, known(wanted));
        });
  }
  return found;
}

/// `optional.value_or(fallback)`
template <class Optional, class T>
Num<T> value_or(Frame& frame, const Optional& optional, const Num<T>& fallback) {
  return choose(
      frame, has_value(optional, sizeof(T)), [&] { return read(*optional); },
      [&] { return fallback; });
}

/// `std::exchange`
template <class T>
Num<T> exchange(T& target, const Num<T>& value) {
  Num<T> old = read(target);
  value.store(target);
  return old;
}

}  // namespace dy2st::staged
