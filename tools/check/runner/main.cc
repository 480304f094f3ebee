// The main function of the program that dy2st-check builds from a user's file.
#include <fcntl.h>
#include <sys/prctl.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "dy2st/parity/cases.h"
#include "tools/check/runner/function_name.h"
#include "tools/check/runner/inputs.h"
#include "tools/check/runner/jobs.h"

namespace dy2st::checker {
namespace {

using parity::Task;

struct Registry {
  std::vector<CaseName> names;
  std::vector<void (*)(Task)> cases;
  void (*case_with_inputs)(Task, const std::vector<RaggedTensor>&) = nullptr;
  std::vector<std::function<int()>> examples;
};

Registry& registry() {
  static Registry instance;
  return instance;
}

template <class... Arguments>
void add_example(bool compiles_itself, int (*example)(Arguments...), Arguments... arguments) {
  registry().examples.emplace_back([=] {
    return compiles_itself ? example(arguments...)
                           : to_static(example, {.allow_graph_breaks = true})(arguments...);
  });
}

void run_case(const Request& request) {
  static const Request* current = nullptr;
  static bool has_arguments = false;
  current = &request;
  const Task task = [](parity::Subject& subject) {
    has_arguments = true;
    do_job(subject, *current);
  };
  try {
    if (request.inputs.empty()) return registry().cases.at(request.index)(task);
    registry().case_with_inputs(task, make_inputs(request.inputs, request.seed));
  } catch (const std::exception& error) {
    const bool is_users = !has_arguments && request.inputs.empty();
    const std::string cause = is_users ? "making the arguments throws: " : "";
    send({.finding = Finding{parity::Verdict::kUnchecked, cause + error.what(), 0, {}}});
  }
}

int run_example(int64_t index) {
  try {
    return registry().examples.at(index)();
  } catch (const std::exception& error) {
    send({.finding = Finding{parity::Verdict::kMismatch, error.what(), 0, {}}});
    return 1;
  }
}

int serve(const Request& request) {
  // A case that hangs must not outlive dy2st-check, nor one that crashes lose what it has printed.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  if (request.job == Job::kRunExample) return run_example(request.index);
  if (request.job == Job::kList) {
    send({.cases = registry().names});
  } else {
    run_case(request);
  }
  send({Phase::kDone});
  return 0;
}

}  // namespace
}  // namespace dy2st::checker

namespace dy2st::parity {

Registration::Registration(const char* text, const char* file, int line, void (*run)(Task)) {
  checker::registry().names.push_back({checker::function_name_in(text), file, line});
  checker::registry().cases.push_back(run);
}

Registration::Registration(void (*run)(Task, const std::vector<RaggedTensor>&)) {
  checker::registry().case_with_inputs = run;
}

Registration::Registration(int (*example)(), bool compiles_itself) {
  checker::add_example(compiles_itself, example);
}

Registration::Registration(int (*example)(int, char**), bool compiles_itself) {
  static std::string name = "example";
  static std::array<char*, 2> words = {name.data(), nullptr};
  checker::add_example(compiles_itself, example, 1, words.data());
}

}  // namespace dy2st::parity

// The linker's --wrap=main has the program start here, whether or not the file has a main.
extern "C" int __wrap_main(int argc, char** argv) {
  namespace checker = dy2st::checker;
  if (argc != 2 || fcntl(checker::kEventsFile, F_SETFD, FD_CLOEXEC) != 0) {
    std::fprintf(stderr, "This program holds checks. Run them with: dy2st-check --program %s\n",
                 argv[0]);
    return 2;
  }
  return checker::serve(checker::decode_request(argv[1]));
}
