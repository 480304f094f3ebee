#include "compiler/jit/perf_map.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <mutex>
#include <string>
#include <string_view>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "dy2st/error.h"

namespace dy2st::jit {

bool wants_perf_map() {
  const char* value = secure_getenv("DY2ST_PERF_MAP");
  return value != nullptr && *value != '\0' && std::string_view(value) != "0";
}

void add_to_perf_map(uint64_t address, std::span<const Symbol> symbols) {
  std::string lines;
  for (const Symbol& symbol : symbols) {
    absl::StrAppend(&lines, absl::Hex(address + symbol.offset), " ", absl::Hex(symbol.size), " ",
                    symbol.name, "\n");
  }
  const pid_t process = getpid();
  const std::string path = absl::StrCat("/tmp/perf-", process, ".map");
  const auto failure = [&](const std::string& reason) {
    return Error(absl::StrCat("DY2ST_PERF_MAP: cannot write ", path, ": ", reason));
  };
  const auto system_failure = [&] { return failure(std::generic_category().message(errno)); };

  static constinit std::mutex mutex;
  static constinit pid_t last_writer = 0;
  const std::scoped_lock lock(mutex);
  // Anyone can guess the name, and may have put a link or a pipe there.
  const int file =
      open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK,
           S_IRUSR | S_IWUSR);
  if (file < 0) throw system_failure();
  const absl::Cleanup closer = [&] { close(file); };
  struct stat status{};
  if (fstat(file, &status) != 0) throw system_failure();
  if (!S_ISREG(status.st_mode) || status.st_uid != geteuid() || status.st_nlink != 1) {
    throw failure("it is not a plain file of this user's");
  }
  // An earlier process may have had the same number.
  if (last_writer != process && ftruncate(file, 0) != 0) throw system_failure();
  last_writer = process;
  for (std::string_view rest = lines; !rest.empty();) {
    const ssize_t written = write(file, rest.data(), rest.size());
    if (written < 0) throw system_failure();
    rest.remove_prefix(written);
  }
}

}  // namespace dy2st::jit
