// DY2ST_CHECK(fn, args...), at namespace scope, gives dy2st-check a case: `fn` is called with
// `args` eagerly and through `to_static`, and the two have to agree. The arguments are evaluated
// when the case runs. In an ordinary program it does nothing.
#pragma once

// dy2st-check defines this.
#ifdef DY2ST_CHECKING

#include "dy2st/parity/cases.h"

#define DY2ST_DETAIL_PASTE(a, b) a##b
#define DY2ST_DETAIL_NAME(a, b) DY2ST_DETAIL_PASTE(a, b)

#define DY2ST_CHECK(...)                                                                   \
  static const ::dy2st::parity::Registration DY2ST_DETAIL_NAME(dy2st_check_, __COUNTER__)( \
      #__VA_ARGS__, __FILE__, __LINE__,                                                    \
      [](::dy2st::parity::Task dy2st_task) { ::dy2st::parity::perform(dy2st_task, __VA_ARGS__); })

#else

namespace dy2st::detail {
/// Keeps a function that only a case uses from being reported as unused.
template <class... Arguments>
void mention(const Arguments&... /*arguments*/) {}
}  // namespace dy2st::detail

#define DY2ST_CHECK(...) static_assert((void([] { ::dy2st::detail::mention(__VA_ARGS__); }), true))

#endif
