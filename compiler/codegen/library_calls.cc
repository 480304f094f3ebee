#include "compiler/codegen/library_calls.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/band_emitter.h"
#include "compiler/codegen/elements.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"
#include "runtime/sort.h"

namespace dy2st::codegen {
namespace {

llvm::Value* operand_data(Frame& frame, const ir::Operation& operation) {
  return frame.data(frame.placements().storage_of(operation.operands[0]));
}

/// Appends the address of one matrix of a batch, and its two strides.
void add_matrix(Frame& frame, const ir::Value* value, const Indices& batch,
                std::vector<llvm::Value*>& arguments) {
  const Elements elements(frame);
  const auto locate = [&](int64_t row, int64_t column) {
    Indices coordinates = batch;
    coordinates.insert(coordinates.end(), {row, column});
    return elements.locate(value, elements.at(value, std::move(coordinates)));
  };
  Code& code = frame.code();
  const auto [storage, first] = locate(0, 0);
  arguments.push_back(code.address(code.getFloatTy(), frame.data(storage), first.flat));
  arguments.push_back(code.evaluate(locate(1, 0).second.flat - first.flat));
  arguments.push_back(code.evaluate(locate(0, 1).second.flat - first.flat));
}

/// m, k and n.
std::vector<llvm::Value*> product_extents(Frame& frame, const ir::Operation& product) {
  const Indices left = frame.extents(product.operands[0]);
  Code& code = frame.code();
  return {code.evaluate(left[left.size() - 2]), code.evaluate(left.back()),
          code.evaluate(frame.extents(product.operands[1]).back())};
}

void call_gemm(Frame& frame, const ir::Operation& product, Indices batch) {
  Code& code = frame.code();
  const Indices extents = frame.extents(product.result());
  if (batch.size() + 2 < extents.size()) {
    code.loop(0, extents[batch.size()], 1, [&](const Index& coordinate) {
      Indices longer = batch;
      longer.push_back(coordinate);
      call_gemm(frame, product, std::move(longer));
    });
    return;
  }
  std::vector<llvm::Value*> arguments = product_extents(frame, product);
  add_matrix(frame, product.operands[0], batch, arguments);
  add_matrix(frame, product.operands[1], batch, arguments);
  add_matrix(frame, product.result(), batch, arguments);
  arguments.pop_back();  // The result's columns are adjacent.
  llvm::Value* ok = code.call("dy2st_gemm", code.getInt8Ty(), arguments);
  frame.require(code.CreateIsNotNull(ok), kNoMemory);
}

llvm::Value* decide(Code& code, Known known, llvm::function_ref<llvm::Value*()> at_run_time) {
  return known == Known::kAtRunTime ? at_run_time() : code.getInt1(known == Known::kYes);
}

}  // namespace

void emit_argsort(Frame& frame, const ir::Operation& operation) {
  Code& code = frame.code();
  const ir::Type& type = operation.result()->type;
  const Indices extents = frame.extents(operation.result());
  const size_t axis = axis_of(operation);
  Tensor result;
  if (is_tiny(type)) {
    result.data = frame.tiny_buffer(type);
  } else {
    result = frame.allocate(type, extents);
  }
  const Tensor scratch = frame.allocate({int64, {type.extents[axis], runtime::kSortScratch}},
                                        {extents[axis], runtime::kSortScratch});
  code.call(
      "dy2st_argsort", code.getVoidTy(),
      {code.getInt64(static_cast<int64_t>(operation.operands[0]->type.dtype)),
       operand_data(frame, operation), code.evaluate(product(std::span(extents).first(axis))),
       code.evaluate(extents[axis]), code.evaluate(product(std::span(extents).subspan(axis + 1))),
       scratch.data, result.data});
  frame.buffers().release(*scratch.slot);
  if (is_tiny(type)) result.elements = frame.load_elements(type, result.data);
  frame[operation.result()] = std::move(result);
}

void emit_nonzero(Frame& frame, const ir::Operation& operation) {
  Code& code = frame.code();
  const Indices most = frame.extents(operation.operands[0]);
  Tensor result = frame.allocate(operation.result()->type, most);
  result.extents = {
      code.call("dy2st_nonzero", code.getInt64Ty(),
                {operand_data(frame, operation), code.evaluate(most[0]), result.data})};
  frame[operation.result()] = std::move(result);
}

void emit_sum_by_shape(Frame& frame, const ir::Operation& operation) {
  Code& code = frame.code();
  const Indices extents = frame.extents(operation.result());
  frame[operation.result()] = frame.allocate(operation.result()->type, extents);

  const auto emit_nest = [&](bool in_lanes) {
    const Nest nest = reduction_nest(operation, in_lanes, frame.placements());
    emit_band(frame, std::span(&nest, 1), {});
  };
  const auto generate = [&] {
    llvm::Value* in_lanes = decide(code, sums_in_lanes(operation), [&] {
      const size_t later =
          operation.op == ir::Op::kMatmul ? extents.size() - 1 : axis_of(operation);
      return code.CreateICmpEQ(code.evaluate(product(std::span(extents).subspan(later))),
                               code.getInt64(1));
    });
    code.branch(in_lanes, [&] { emit_nest(true); }, [&] { emit_nest(false); });
  };
  llvm::Value* by_onednn = decide(code, calls_onednn(operation), [&] {
    return code.CreateIsNotNull(
        code.call("dy2st_is_onednn_product", code.getInt64Ty(), product_extents(frame, operation)));
  });
  code.branch(by_onednn, [&] { call_gemm(frame, operation, {}); }, generate);
}

}  // namespace dy2st::codegen
