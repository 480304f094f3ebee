#include "tools/parity/probe/two_calls.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>
#include <vector>

#include "absl/hash/hash.h"

namespace dy2st::parity {
namespace {

using Held = ir::Interpreter::Held;

/// Some of the ops of a call, counted in the order that they run.
struct Window {
  int64_t begin = 0;
  int64_t end = std::numeric_limits<int64_t>::max();
};

/// A running hash of the results in a window.
struct Digest {
  /// Says whether the op is in the window.
  bool add(const Held& value) {
    // A program that has become more general since the first call has more of these.
    const ir::Op op = value.origin->op;
    if (op == ir::Op::kReshape || op == ir::Op::kExtent || value.origin->location.file.empty())
      return false;
    const int64_t position = seen++;
    if (position < window.begin || position >= window.end) return false;
    const runtime::Array& array = *value.array;
    const std::string_view bytes(reinterpret_cast<const char*>(array.contiguous_data()),
                                 array.numel() * runtime::size_of(array.type().dtype));
    hash = absl::HashOf(hash, op, array.type().dtype, array.type().extents, bytes);
    ++length;
    return true;
  }

  Window window;
  int64_t seen = 0;
  int64_t length = 0;
  size_t hash = 0;
};

/// A call's digest after every `stride` ops. It thins itself out, so its size is bounded.
struct Trail {
  static constexpr size_t kMostHashes = size_t{1} << 18;

  void add(const Held& value) {
    if (!digest.add(value) || digest.length % stride != 0) return;
    hashes.push_back(digest.hash);
    if (hashes.size() < kMostHashes) return;
    for (size_t i = 0; i < kMostHashes / 2; ++i) hashes[i] = hashes[(2 * i) + 1];
    hashes.resize(kMostHashes / 2);
    stride *= 2;
  }

  Digest digest;
  int64_t stride = 1;
  std::vector<size_t> hashes = {};
};

}  // namespace

std::optional<Divergence> first_to_vary(Lockstep& lockstep, Watch watch) {
  for (Window window;;) {
    Trail first{{window}};
    lockstep.compare(watch, [&](const Held& value, const trace::GraphRun&) { first.add(value); });

    Digest second{window};
    size_t agreed = 0;
    std::optional<Divergence> found;
    lockstep.compare(watch, [&](const Held& value, const trace::GraphRun& run) {
      if (found || !second.add(value) || second.length % first.stride != 0) return;
      if (agreed < first.hashes.size() && first.hashes[agreed] == second.hash) {
        ++agreed;
      } else {
        found = origin_of(value, run);
      }
    });
    if (first.stride == 1) return found;
    if (second.hash == first.digest.hash && !found) return std::nullopt;
    window.begin += static_cast<int64_t>(agreed) * first.stride;
    window.end = window.begin + first.stride;
  }
}

}  // namespace dy2st::parity
