// Breaks a row of the op table, in this process alone.
#pragma once

#include <cstdint>
#include <functional>

namespace parity_test {

enum class Fault : uint8_t {
  kAbsNegates,          // The eager kernel is right only for negative numbers.
  kProductRoundsUp,     // The eager kernel's first float32 element is one step too large.
  kFusedReluIsSkipped,  // By the routine that compiled code calls for a convolution and its relu.
};

class WrongKernel {
 public:
  explicit WrongKernel(Fault fault);
  WrongKernel(const WrongKernel&) = delete;
  WrongKernel& operator=(const WrongKernel&) = delete;
  ~WrongKernel() { repair_(); }

 private:
  std::function<void()> repair_;
};

}  // namespace parity_test
