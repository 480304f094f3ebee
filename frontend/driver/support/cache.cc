#include "frontend/driver/support/cache.h"

namespace dy2st::driver {

std::optional<jit::DiskCache> build_cache() {
  // A sixteenth of this is the largest entry, and a precompiled header takes about 16 MiB.
  return jit::DiskCache::for_user("builds", uint64_t{512} << 20);
}

std::string as_key(const Words& parts) {
  std::string key;
  for (const std::string& part : parts) key.append(std::to_string(part.size()) + ":").append(part);
  return key;
}

}  // namespace dy2st::driver
