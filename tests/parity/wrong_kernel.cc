#include "tests/parity/wrong_kernel.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cmath>
#include <system_error>
#include <utility>

#include "runtime/op.h"
#include "runtime/windows.h"

namespace parity_test {
namespace {

using namespace dy2st::runtime;
using Operands = std::span<const ArrayPtr* const>;

template <Op kOp>
const OpInfo kRight = info(kOp);

ArrayPtr negate(Op /*op*/, Operands operands, const Attributes& attributes, Type result) {
  return info(Op::kNegate).kernel(Op::kNegate, operands, attributes, std::move(result));
}

ArrayPtr round_up(Op op, Operands operands, const Attributes& attributes, Type result) {
  ArrayPtr product = kRight<Op::kMatmul>.kernel(op, operands, attributes, std::move(result));
  float& first = *reinterpret_cast<float*>(product->data());
  first = std::nextafter(first, INFINITY);
  return product;
}

void skip_relu(const Array& result, Operands operands, const Attributes& attributes) {
  Attributes plain = attributes;
  plain[kIsRectified] = 0;
  kRight<Op::kConvolve>.fill(result, operands, plain);
}

/// Gives what undoes it.
template <class Pointer>
std::function<void()> overwrite(const Pointer& entry, Pointer value) {
  const auto page_size = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  const uintptr_t page = reinterpret_cast<uintptr_t>(&entry) / page_size * page_size;
  if (mprotect(reinterpret_cast<void*>(page), page_size, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error(errno, std::generic_category(), "mprotect");
  }
  auto& writable = const_cast<Pointer&>(entry);
  return [&writable, old = std::exchange(writable, value)] { writable = old; };
}

}  // namespace

WrongKernel::WrongKernel(Fault fault) {
  switch (fault) {
    case Fault::kAbsNegates:
      repair_ = overwrite(info(Op::kAbs).kernel, &negate);
      break;
    case Fault::kProductRoundsUp:
      repair_ = overwrite(info(Op::kMatmul).kernel, &round_up);
      break;
    case Fault::kFusedReluIsSkipped:
      repair_ = overwrite(info(Op::kConvolve).fill, &skip_relu);
  }
}

}  // namespace parity_test
