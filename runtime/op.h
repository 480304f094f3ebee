// The primitives. Every other op is a function over these.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "runtime/array.h"
#include "runtime/type.h"

namespace dy2st::runtime {

/// No primitive can fail on its values: callers check indices and divisors first, and promote
/// operands to one dtype. An attribute that equals kDynamic stands for the next of the op's
/// trailing int64[] operands.
///
/// Only the primitives that move elements or runs, and the elementwise ones, take narrow dtypes.
/// The latter cast them to the widened dtype and back, even kCast on its way to or from another.
enum class Op : uint8_t {
  // Elementwise. Operands have the result's extents or rank 0. Integers wrap.
  kCast,    // {dtype}. To bool is `!= 0`; NaN or an out-of-range float gives the lowest integer.
  kNegate,  // This and kAbs take no bools.
  kAbs,
  kNot,    // Bitwise on integers, logical on bools.
  kFloor,  // From here to kErf, floats only.
  kCeil,
  kSqrt,
  kExp,
  kLog,
  kLog1p,
  kSin,
  kCos,
  kTanh,
  kErf,
  kAdd,  // Arithmetic takes no bools.
  kSubtract,
  kMultiply,
  kDivide,       // Floats only.
  kFloorDivide,  // As NumPy's. An integer divisor of 0 gives 0; lowest / -1 wraps.
  kFloorMod,
  kPow,      // A negative integer exponent gives 0. An exponent of 2 gives exactly x * x.
  kMaximum,  // NaN wins, and +0 is above -0, so the order of a reduction cannot matter.
  kMinimum,
  kAnd,
  kOr,
  kXor,
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kSelect,   // (condition, if_true, if_false)
  kSleef,    // {index in runtime/math/sleef.h}. One or two float operands.
  kFormula,  // {index in runtime/math/formulas.h}. One to three float operands.

  // Elementwise, with C++'s meaning, for host numbers. Unsigned values are held in the signed dtype
  // of their width. A divisor of 0 gives 0, lowest / -1 wraps, and a shift count that is
  // negative, or at least the width, shifts every bit out.
  kTruncDivide,
  kTruncMod,
  kUnsignedDivide,
  kUnsignedMod,
  kUnsignedLess,
  kShiftLeft,
  kShiftRight,
  kUnsignedShiftRight,
  kUnsignedCast,  // {dtype}. From an unsigned int64 to a float, or back.
  kLibm,          // {index in libm_functions()}. One or two float operands.

  // {axis}, which the result drops. Sums follow runtime/sum_order.h. Over an empty axis, max and
  // min give the dtype's lowest and highest value, which for floats are the infinities.
  kSum,  // No bools.
  kMax,
  kMin,
  kArgMax,  // int64: the first NaN, else the first tie.
  kArgMin,

  kIota,       // {length}; int64.
  kExtent,     // (x) {axis}; int64[].
  kBroadcast,  // (x) {extents...}, by NumPy's rule.
  kReshape,    // (x) {extents...}
  kPermute,    // (x) {axes...}
  kSlice,      // (x) {start, step, length for each axis}. A step is constant and may be negative.
  kUpdate,     // (x, v) {start, step, length for each axis}: x with that slice replaced by v, which
               // has the slice's extents or rank 0.
  kTake,       // (x, int64 indices of any rank) {axis}. Indices are never negative.
  kPut,        // (x, int64[n] indices, v) {axis}: x with those entries replaced; the last one wins.
               // v has the extents that kTake would give, or rank 0.
  kConcat,     // (xs...) {axis}
  kNonzero,    // (bool[n]); int64[?].
  kMatmul,     // ([batch..., m, k], [batch..., k, n]). No bools.

  // Generated code calls the eager kernels of these.
  kCumulativeSum,  // (x) {axis}, added in order. No bools.

  kSort,          // (x) {axis, descending}. NaN is the largest value, and +0 is above -0.
  kArgSort,       // (x) {axis, descending, count}: as int64, the first positions of a stable sort,
                  // in which all NaNs are equal and so are the zeros.
  kSearchSorted,  // (sorted[n], x) {counts equals}: for each of x, as int64, how many are less.
  kTakeAlong,     // (x, int64 indices) {axis}. Each other extent of the indices is that of x, or 1.
  kScatter,       // (x, indices, v) {axis, kAdd, kMultiply, kMaximum, kMinimum or kPut}: combines
                  // v, in order, into what kTakeAlong would read. v has those extents, or rank 0.

  // Of batches of float matrices.
  kEliminate,        // ([n, n or more]): Gaussian elimination with partial pivoting. It leaves the
                     // multipliers below the diagonal.
  kSolveTriangular,  // ([n, n or more], [n, k]) {lower, unit diagonal}
  kCholesky,         // ([n, n]). The diagonal gets a 0 if it is not positive definite.
  kDeterminant,      // ([n, n])

  kReduceSegments,  // (x, int64[count + 1] splits) {kSum, kMultiply, kMax or kMin, count}: reduces
                    // the rows of x between neighbouring splits. For no rows, kMax and kMin give
                    // the lowest and the highest finite value. int32 is summed as int64.
  kProduct,         // (x) {axis}, which the result drops. No bools.
  kCumulativeProduct,  // (x) {axis}. No bools.
  kNormalize,  // (x, epsilon of rank 0, gain, bias) {centres}: layer norm along the last axis. The
  // last two have its extent, or rank 0.
  kTranspose,  // (x) {axes...}: kPermute as a copy, which beats gathering its elements.
  kConvolve,   // (x, weights, perhaps bias) {see runtime/windows.h}. Channels are last. No bools.
  kPool,       // (x) {see runtime/windows.h}: kSum or kMax of windows. Channels are last. No bools.

  // Of runs of bytes: (int64[n] begins, int64[n] lengths, uint8[m] bytes). A run is cut short where
  // it would leave the bytes, and is empty if it begins outside them.
  kJoinRuns,  // (runs, perhaps int64 splits and a uint8 separator) {length}: the runs end to end,
              // with the separator between those of one row, cut or padded with 0 to the length.
  kCompareRuns,  // (runs, runs) {kNotEqual or kLess}: bool[n], by the order of unsigned bytes.
};

using Attributes = absl::InlinedVector<int64_t, 6>;

enum class OpClass : uint8_t { kElementwise, kReduction, kView, kOther };

/// One row of the op table.
struct OpInfo {
  std::string_view name;
  OpClass op_class;
  /// Throws Error, naming the op and the operands, if they do not fit.
  Type (*infer)(Op op, std::span<const Type* const> operands, const Attributes& attributes);
  /// The eager kernel. `result` is what `infer` gave.
  ArrayPtr (*kernel)(Op op, std::span<const ArrayPtr* const> operands, const Attributes& attributes,
                     Type result);
  /// Set where the kernel only allocates a result for this to fill. It sees no run-time attribute.
  void (*fill)(const Array& result, std::span<const ArrayPtr* const> operands,
               const Attributes& attributes) = nullptr;
  /// If this is not negative, the attributes from there on are the result's extents.
  int first_extent = -1;
};

const OpInfo& info(Op op);
std::optional<Op> op_named(std::string_view name);

/// What an attribute is to an op: a size or a position, which may be a symbol, or anything else.
enum class AttributeRole : uint8_t { kExtent, kStart, kOther };
AttributeRole attribute_role(Op op, size_t index);

inline Type infer(Op op, std::span<const Type* const> operands, const Attributes& attributes) {
  return info(op).infer(op, operands, attributes);
}

/// Runs a primitive eagerly. The result may be a view of an operand.
ArrayPtr evaluate(Op op, std::span<const ArrayPtr* const> operands, const Attributes& attributes);

/// `*operands[0] = evaluate(...)`, writing in place when nothing else shares its memory. `target`
/// is `*operands[0]`.
void evaluate_into(ArrayPtr& target, Op op, std::span<const ArrayPtr* const> operands,
                   const Attributes& attributes);

}  // namespace dy2st::runtime
