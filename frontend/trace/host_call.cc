#include "frontend/trace/host_call.h"

#include <utility>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "dy2st/handle.h"

namespace dy2st::trace {

runtime::ArrayPtr Host::operator()(int64_t id, HostCall::Operands operands) const {
  const bool was_recording = std::exchange(detail::recording, false);
  const absl::Cleanup restore = [&] { detail::recording = was_recording; };
  try {
    return calls[id].answer(*lists, operands);
  } catch (const Error& error) {
    throw Error(absl::StrCat(to_string(calls[id].site), ": ", error.what()));
  }
}

}  // namespace dy2st::trace
