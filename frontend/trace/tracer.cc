// Beginning and ending a static call.
#include "frontend/trace/tracer.h"

#include <pthread.h>

#include <atomic>
#include <memory>
#include <utility>

#include "absl/cleanup/cleanup.h"

namespace dy2st::detail {
[[gnu::tls_model("initial-exec")]] constinit thread_local bool recording = false;
}

namespace dy2st::trace {
namespace {

/// Tracers are reused, so that a repeated call finds its tables already grown.
struct Pool {
  std::vector<std::unique_ptr<Tracer>> spare;
  Tracer idle;
};

Pool& pool() {
  // Destroyed by a key, which unlike a thread_local outlasts the destructors of static objects.
  [[gnu::tls_model("initial-exec")]] static constinit thread_local Pool* mine = nullptr;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void* old) {
      delete static_cast<Pool*>(old);
      mine = nullptr;
    });
    return created;
  }();
  if (mine == nullptr) {
    mine = new Pool;
    pthread_setspecific(key, mine);
  }
  return *mine;
}

}  // namespace

Tracer::Tracer() : frame(&root_) {
  static std::atomic<uint32_t> count = 0;
  id_ = ++count;
  flow.open(Construct::Form::kBlock, {});
  begin_piece();
}

Tracer& Tracer::idle() { return pool().idle; }

void Tracer::run(Function& function, Witness* witness, absl::FunctionRef<void()> body) {
  std::vector<std::unique_ptr<Tracer>>& spare = pool().spare;
  if (spare.empty()) spare.push_back(std::make_unique<Tracer>());
  std::unique_ptr<Tracer> tracer = std::move(spare.back());
  spare.pop_back();
  tracer->function_ = &function;
  tracer->witness_ = witness;
  tracer->call_frame_ = __builtin_frame_address(0);
  tracer->root_.file = function.site().file;
  tracer->root_.line = function.site().line;
  tracer->root_.unstaged = true;

  Tracer* const outer = std::exchange(active_, tracer.get());
  detail::recording = true;
  const absl::Cleanup restore = [&] {
    detail::recording = false;
    active_ = outer;
    tracer->write_back(nullptr);
    tracer->flow.reset();
    tracer->tape.forget_types();
    tracer->flow.open(Construct::Form::kBlock, {});
    tracer->begin_piece();
    if (!tracer->loop_hints.empty()) tracer->loop_hints.clear();
    tracer->deferred_ = tracer->refusal_ = nullptr;
    if (witness != nullptr) witness->report = tracer->report_;
    function.finish_call(tracer->report_);
    tracer->report_.clear();
    spare.push_back(std::move(tracer));
  };
  std::exception_ptr thrown;
  try {
    body();
  } catch (...) {
    thrown = std::current_exception();
    if (!thrown) throw;  // The thread is being cancelled.
  }
  tracer->finish(thrown);
}

void Tracer::finish(const std::exception_ptr& thrown) {
  try {
    poll();
    // What is pending comes before whatever was thrown, and may fail first.
    flush();
    if (thrown) std::rethrow_exception(thrown);
  } catch (const Transfer& transfer) {
    if (transfer.stop != nullptr) transfer.stop();
    refuse(to_string(site()) + ": code without a staged copy has interrupted the trace");
  }
}

}  // namespace dy2st::trace
