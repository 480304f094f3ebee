#include "compiler/codegen/library_calls.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/codegen/abi.h"
#include "compiler/codegen/band_emitter.h"
#include "compiler/codegen/elements.h"
#include "compiler/codegen/nest.h"
#include "compiler/codegen/op_traits.h"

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
  frame.require(code.CreateIsNotNull(ok), kThrown);
}

llvm::Value* decide(Code& code, Known known, llvm::function_ref<llvm::Value*()> at_run_time) {
  return known == Known::kAtRunTime ? at_run_time() : code.getInt1(known == Known::kYes);
}

/// Tiny or not, in memory.
Tensor room_for(Frame& frame, const ir::Value* value) {
  if (!is_tiny(value->type)) return frame.allocate(value->type, frame.extents(value));
  Tensor tensor;
  tensor.data = frame.tiny_buffer(value->type);
  return tensor;
}

llvm::Value* words_of(Frame& frame, const Indices& numbers) {
  Code& code = frame.code();
  llvm::Value* words = code.local(code.getInt64Ty(), std::max<int64_t>(std::ssize(numbers), 1));
  for (int64_t i = 0; i < std::ssize(numbers); ++i) code.store(code.evaluate(numbers[i]), words, i);
  return words;
}

/// An array of Operand, with room for one more.
class OperandTable {
 public:
  OperandTable(Frame& frame, std::span<ir::Value* const> values)
      : frame_(&frame),
        code_(&frame.code()),
        table_(code_->local(code_->getInt64Ty(), (std::ssize(values) + 1) * kWords)) {
    for (const ir::Value* value : values)
      add(value, frame.data(frame.placements().storage_of(value)));
  }

  void add(const ir::Value* value, llvm::Value* data) {
    code_->CreateStore(data, word(0));
    code_->CreateStore(words_of(*frame_, frame_->extents(value)), word(1));
    code_->CreateStore(code_->getInt64(value->type.rank()), word(2));
    code_->CreateStore(code_->getInt64(static_cast<int64_t>(value->type.dtype)), word(3));
    ++count_;
  }

  /// Passes the run, `arguments`, the table and its length.
  void call(std::string_view name, std::vector<llvm::Value*> arguments) {
    arguments.insert(arguments.begin(), frame_->run());
    arguments.insert(arguments.end(), {table_, code_->getInt64(count_)});
    frame_->require(code_->CreateIsNotNull(code_->call(name, code_->getInt8Ty(), arguments)),
                    kThrown);
  }

  llvm::Value* answer_data() const { return code_->CreateLoad(code_->getPtrTy(), word(0)); }
  llvm::Value* answer_extents() const { return code_->CreateLoad(code_->getPtrTy(), word(1)); }

 private:
  static constexpr int64_t kWords = sizeof(Operand) / sizeof(int64_t);

  llvm::Value* word(int64_t index) const {
    return code_->CreateConstGEP1_64(code_->getInt64Ty(), table_, (count_ * kWords) + index);
  }

  Frame* frame_;
  Code* code_;
  llvm::Value* table_;
  int64_t count_ = 0;
};

/// The buffer that holds the first operand of an append, and where in it that starts.
std::pair<const ir::Value*, Index> locate_run(Frame& frame, const ir::Value* run) {
  const ir::Value* storage = frame.placements().storage_of(run);
  if (!frame.placements().is_inlined(storage)) return {storage, 0};
  const Elements elements(frame);
  const auto [whole, first] = elements.locate(run, elements.at(run, {0}));
  return {whole, first.flat};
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

}  // namespace

void emit_routine(Frame& frame, const ir::Operation& operation) {
  if (operation.op == ir::Op::kNonzero) return emit_nonzero(frame, operation);
  Code& code = frame.code();
  const ir::Attributes& attributes = operation.attributes;
  const size_t tensors =
      operation.operands.size() - std::ranges::count(attributes, runtime::kDynamic);
  OperandTable table(frame, std::span(operation.operands).first(tensors));
  Tensor result = room_for(frame, operation.result());
  table.add(operation.result(), result.data);
  table.call("dy2st_fill", {code.getInt64(static_cast<int64_t>(operation.op)),
                            words_of(frame, Indices(attributes.begin(), attributes.end())),
                            code.getInt64(attributes.size())});
  const ir::Type& type = operation.result()->type;
  if (is_tiny(type)) result.elements = frame.load_elements(type, result.data);
  frame[operation.result()] = std::move(result);
}

void emit_host_call(Frame& frame, const ir::Operation& call) {
  OperandTable table(frame, call.operands);
  table.call("dy2st_call", {frame.code().getInt64(call.attributes[0])});
  if (call.results.empty()) return;
  // It has no slot, so it is copied if it is written or leaves its region.
  const ir::Type& type = call.result()->type;
  Tensor& result = frame[call.result()];
  result.data = table.answer_data();
  if (is_tiny(type)) result.elements = frame.load_elements(type, result.data);
  if (!type.is_fixed())
    result.extents = frame.load_elements({int64, {type.rank()}}, table.answer_extents());
}

void emit_append(Frame& frame, const ir::Operation& concat,
                 std::span<const ir::Value* const> dying) {
  Code& code = frame.code();
  const Placements& placements = frame.placements();
  const ir::Value* first = concat.operands[0];
  const auto [storage, start] = locate_run(frame, first);
  bool donates = std::ranges::count(dying, storage) != 0;
  const auto rest = std::span(concat.operands).subspan(1);
  const size_t axis = axis_of(concat);
  Indices extents = frame.extents(first);
  for (const ir::Value* piece : rest) {
    extents[axis] = extents[axis] + frame.extents(piece)[axis];
    donates &= placements.storage_of(piece) != storage;  // The buffer may move.
  }
  const ir::Type& type = concat.result()->type;
  Index end = product(frame.extents(first));
  Tensor result = frame.extend(storage, start, end, type, extents, donates);
  for (const ir::Value* piece : rest) {
    const Index count = product(frame.extents(piece));
    llvm::Value* source = frame.data(placements.storage_of(piece));
    code.copy(type.dtype, code.address(code.type(type.dtype), result.data, end), source, count);
    end = end + count;
  }
  frame[concat.result()] = std::move(result);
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
