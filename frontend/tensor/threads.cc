#include "dy2st/threads.h"

#include "absl/strings/str_cat.h"
#include "frontend/tensor/call.h"
#include "frontend/trace/dispatch.h"
#include "runtime/threads.h"

namespace dy2st {

int num_threads() { return runtime::thread_count(); }

void set_num_threads(int count) {
  if (count < 1 || count > runtime::kMostThreads) {
    ops::Call("set_num_threads")
        .fail(absl::StrCat(count, " is not from 1 to ", runtime::kMostThreads));
  }
  trace::host_effect("setting the number of threads");
  runtime::set_thread_count(count);
}

}  // namespace dy2st
