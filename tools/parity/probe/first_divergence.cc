// Which runs to make, and what they prove.
#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/parity/probe.h"
#include "tools/parity/probe/lockstep.h"
#include "tools/parity/probe/two_calls.h"

namespace dy2st::parity {
namespace {

std::optional<Divergence> explained(std::optional<Divergence> found, const std::string& cause) {
  if (found) absl::StrAppend(&found->detail, found->detail.empty() ? "" : "; ", cause);
  return found;
}

/// For a fault that shows under `watch`, as in `seen`, but not when every op is watched. Watches as
/// many of the last ops as it can without hiding the fault. The last op of the faulty piece is then
/// among them, and is the first to differ.
std::optional<Divergence> find_in_optimised_code(Lockstep& lockstep, Watch watch, Findings seen) {
  const auto still_shows = [&](Watch closer) {
    Findings findings = lockstep.compare(closer);
    // Unless products are watched for it, their rounding too comes of optimisation.
    const bool shows = findings.differs || (findings.rounding && !watch.products);
    if (shows) seen = std::move(findings);
    return shows;
  };
  size_t shown_from = seen.primitives;
  watch.loop_state = still_shows({.products = watch.products, .loop_state = true});
  for (size_t hidden_from = 0; hidden_from + 1 < shown_from;) {
    watch.from = hidden_from + ((shown_from - hidden_from) / 2);
    (still_shows(watch) ? shown_from : hidden_from) = watch.from;
  }
  const std::optional<Divergence>& partner = seen.last_hidden;
  return explained(seen.differs ? seen.first : seen.rounding,
                   partner ? absl::StrCat("only when it is optimised together with ", partner->op,
                                          " at ", partner->file, ":", partner->line)
                           : "only in optimised code, so the fault may be in an earlier op");
}

}  // namespace

std::optional<Divergence> first_divergence(const StaticCall& call, const Tolerance& tolerance) {
  Lockstep lockstep(call, tolerance);
  // This comes first, since a wrong value that is not seen at once may make a loop endless.
  const Findings op_by_op = lockstep.compare({.from = 0});
  if (op_by_op.differs) return op_by_op.first;
  const Watch watch{.products = op_by_op.rounding.has_value()};
  if (Findings seen = lockstep.compare(watch); seen.differs) {
    return find_in_optimised_code(lockstep, watch, std::move(seen));
  }
  if (std::optional<Divergence> varying = first_to_vary(lockstep, watch)) {
    return explained(std::move(varying),
                     "two identical calls first differ here, so the function depends on state "
                     "outside its arguments, such as a global, a static variable or rand()");
  }
  if (!op_by_op.rounding) return std::nullopt;
  if (const Findings whole = lockstep.compare({}); !whole.differs && !whole.rounding) {
    return std::nullopt;  // No result shows it.
  }
  return explained(op_by_op.rounding,
                   "that is within the tolerance, but nothing else differs, so later ops have "
                   "amplified its rounding");
}

}  // namespace dy2st::parity
