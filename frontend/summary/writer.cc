#include <array>
#include <utility>

#include "dy2st/error.h"
#include "dy2st/summary.h"
#include "frontend/summary/event_file.h"
#include "frontend/summary/histogram.h"
#include "frontend/summary/label.h"
#include "frontend/summary/parts.h"
#include "frontend/tensor/element.h"
#include "frontend/tensor/operands.h"
#include "frontend/trace/host_ops.h"

namespace dy2st::summary {
namespace {

using ops::Call;
using trace::Tensors;
using FilePtr = std::shared_ptr<EventFile>;

constexpr int64_t kMostBuckets = 1 << 20;

void require_open(const FilePtr& file) {
  if (!file) throw Error("a Writer is used after it was moved from");
}

/// Has `write(file, operands)` run in its turn.
template <class Write>
void perform(const char* what, const FilePtr& file, Tensors operands, Write write) {
  require_open(file);
  if (!detail::recording) return write(*file, operands);
  // A graph that is yet to run keeps the file open, but a frozen function must not.
  FilePtr owner = trace::may_be_replayed() ? nullptr : file;
  trace::perform(what, operands,
                 [owner = std::move(owner), watched = std::weak_ptr(file),
                  write = std::move(write)](Tensors given) {
                   if (owner) return write(*owner, given);
                   const FilePtr open = watched.lock();
                   if (!open) throw Error("a frozen function has outlived its Writer");
                   write(*open, given);
                 });
}

Tensor step_from(const Call& call, const Operand& step) {
  const Scalar number(ops::number_of(call, step));
  if (!runtime::is_integer(number.dtype())) call.fail("the step is not an integer");
  return ops::from_number(call, number, int64);
}

/// An op's operands are the value's parts, and then the step.
int64_t step_in(Tensors operands) {
  return ops::element_at(*trace::host_array(operands.back().handle(), "a step"), 0).as<int64_t>();
}
Tensors value_in(Tensors operands) { return operands.first(operands.size() - 1); }

std::vector<Tensor> with_step(const Call& call, std::vector<Tensor> parts, const Operand& step) {
  parts.push_back(step_from(call, step));
  return parts;
}

Label for_dashboard(Label label, const char* plugin, DataClass data_class) {
  label.metadata.plugin_name = plugin;
  label.metadata.data_class = data_class;
  return label;
}

void add(const char* what, const FilePtr& file, Label label, Tensors operands) {
  perform(what, file, operands, [label = std::move(label)](EventFile& events, Tensors given) {
    events.add(step_in(given), label, value_in(given));
  });
}

}  // namespace

Writer::Writer(const std::string& folder) {
  trace::unrecorded_effect("opening a Writer");
  file_ = std::make_shared<EventFile>(folder);
}

void Writer::scalar(const Name& name, const Operand& value, const Operand& step,
                    const Options& options) const {
  const Call call("Writer::scalar", value, step);
  // TensorBoard shows no other dtype.
  const std::array operands = {ops::constant(Scalar(ops::number_of(call, value)), float32),
                               step_from(call, step)};
  add("Writer::scalar()", file_,
      for_dashboard({call, name.text(), options}, "scalars", DataClass::kScalar), operands);
}

void Writer::histogram(const Name& name, const Tensor& values, const Operand& step,
                       const detail::Integer& buckets, const Options& options) const {
  const Call call("Writer::histogram", values, step);
  const int64_t count = buckets.value();
  call.require(count > 0 && count <= kMostBuckets, "it takes from 1 to ", ops::Dim(kMostBuckets),
               " buckets, not ", ops::Dim(count));
  Label label = for_dashboard({call, name.text(), options}, "histograms", DataClass::kTensor);
  perform("Writer::histogram()", file_, with_step(call, {values}, step),
          [label = std::move(label), count](EventFile& events, Tensors given) {
            const Tensor table = bucket_table(given[0], count);
            events.add(step_in(given), label, {&table, 1});
          });
}

void Writer::text(const Name& name, const detail::StringOperand& text, const Operand& step,
                  const Options& options) const {
  const Call call("Writer::text");
  add("Writer::text()", file_,
      for_dashboard({call, name.text(), options}, "text", DataClass::kTensor),
      with_step(call, parts_of(text.strings()), step));
}

void Writer::tensor(const Name& name, const Operand& value, const Operand& step,
                    const Options& options) const {
  const Call call("Writer::tensor", value, step);
  add("Writer::tensor()", file_, {call, name.text(), options},
      with_step(call, parts_of(value), step));
}

void Writer::tensor(const Name& name, const detail::StringOperand& value, const Operand& step,
                    const Options& options) const {
  const Call call("Writer::tensor");
  add("Writer::tensor()", file_, {call, name.text(), options},
      with_step(call, parts_of(value.strings()), step));
}

void Writer::write(const detail::StringOperand& serialized, const Operand& step) const {
  perform("Writer::write()", file_,
          with_step(Call("Writer::write"), parts_of(serialized.strings()), step),
          [](EventFile& events, Tensors given) {
            const std::string bytes = strings_from(given).item();
            decode_summary(bytes);  // Other bytes would spoil the file for its readers.
            events.add(step_in(given), bytes);
          });
}

void Writer::flush() const {
  perform("Writer::flush()", file_, {}, [](EventFile& events, Tensors) { events.flush(); });
}

std::string Writer::path() const {
  require_open(file_);
  return file_->path();
}

}  // namespace dy2st::summary
