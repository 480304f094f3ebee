// The operations of a list, and when a container becomes one.
#include "dy2st/staged/lists.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "dy2st/strings.h"
#include "frontend/trace/tracer.h"

namespace dy2st::staged {
namespace {

using detail::recording;
using runtime::ArrayPtr;
using trace::Code;
using trace::ListPtr;
using trace::ListRuns;
using trace::Payload;
using trace::Tracer;
using trace::Var;
using Operands = trace::HostCall::Operands;

const runtime::Type kIndexType{int64, {}};

trace::LocalObject object_of(const Sequence& sequence) {
  const trace::Layout& layout = trace::parse_layout(sequence.layout);
  return {static_cast<std::byte*>(sequence.address),
          layout.is_deque ? sizeof(std::deque<int>) : sizeof(std::vector<int>), &layout};
}

std::string described(const char* verb, const Sequence& sequence) {
  return absl::StrCat(verb, " `", sequence.name, "`");
}

/// Whether memory cannot simply be given the values of these entries.
bool are_pending(Tracer& tracer, const trace::Memory::Entries& entries) {
  return std::ranges::any_of(entries, [&](trace::SlotId entry) {
    const trace::Slot& slot = tracer.flow.slot(entry);
    return !slot.state.known || !tracer.flow.is_private(slot.birth);
  });
}

/// The container's list, not yet started; null where the graph cannot take it over.
ListPtr open(Tracer& tracer, const Sequence& sequence) {
  const bool is_guarded =
      !tracer.flow.in_region() && (tracer.frame->unstaged || tracer.frame->modifying);
  if (!tracer.lists.is_staged(sequence.address) &&
      (tracer.open_tries > 0 || is_guarded || tracer.will_modify(sequence.address) ||
       tracer.is_untracked(sequence.address))) {
    return nullptr;
  }
  const ListPtr list =
      tracer.lists.open(sequence.address, *object_of(sequence).layout, sequence.change);
  list->name = sequence.name;
  return tracer.lists.can_start(*list) ? list : nullptr;
}

/// The list, started, if the container is staged. Otherwise it is on the host afterwards.
ListPtr to_read(Tracer& tracer, const Sequence& sequence) {
  if (!tracer.lists.is_staged(sequence.address)) return nullptr;
  if (recording) tracer.before_op();
  const ListPtr list =
      recording && tracer.lists.is_staged(sequence.address) ? open(tracer, sequence) : nullptr;
  if (list) {
    tracer.lists.start(*list);
  } else {
    list::need_on_host(sequence.address, described("reading", sequence).c_str());
  }
  return list;
}

/// The same, and it stages a container that cannot be changed now. `element` may be null.
ListPtr to_change(Tracer& tracer, const Sequence& sequence, const void* element,
                  bool is_unknown = false) {
  if (!recording) {
    list::need_on_host(sequence.address, "");
    return nullptr;
  }
  if (!is_unknown && tracer.is_quiet()) return nullptr;
  tracer.before_op();
  if (element != nullptr) tracer.lists.before_reading(element);
  const trace::LocalObject container = object_of(sequence);
  const trace::Serial birth = tracer.memory.birth_of(sequence.address);
  const trace::Memory::Entries given =
      tracer.memory.overlapping(element, element != nullptr ? container.layout->size : 0);
  if (is_unknown || tracer.lists.is_staged(sequence.address) || !tracer.flow.is_private(birth) ||
      are_pending(tracer, given) || are_pending(tracer, tracer.memory.within(container, false))) {
    const ListPtr list = open(tracer, sequence);
    if (list && (element == nullptr ||
                 tracer.lists.can_pass(*list, static_cast<const std::byte*>(element)))) {
      tracer.lists.start(*list);

      tracer.flow.favour_unrolling(birth + 1, trace::kAnySerial);
      return list;
    }
  }
  const std::string what = described("changing", sequence);
  tracer.publish(given, false, what);
  tracer.modify_now(container, what.c_str());
  return nullptr;
}

/// Whether unrolling an open loop would make the index known, and the container would bound that.
bool is_counter(Tracer& tracer, const Number& index) {
  if (tracer.has_wrapped(index)) return false;
  for (size_t depth = 1; depth < tracer.flow.depth(); ++depth) {
    const trace::Construct& loop = tracer.flow.construct(depth);
    if (loop.form == trace::Construct::Form::kLoop && loop.serial == tracer.origin_of(index))
      return !loop.is_by_size;
  }
  return false;
}

/// Gives the position of an element, or throws as the container would.
int64_t locate(const trace::ListRun& run, Access access, uint64_t index, bool is_deque) {
  if (access == Access::kFront || access == Access::kBack) {
    if (run.size() == 0) throw Error(kEmptyFault);
    return access == Access::kFront ? run.begin() : run.end() - 1;
  }
  if (std::cmp_less(index, run.size())) return run.begin() + static_cast<int64_t>(index);
  if (access == Access::kSubscript) throw Error(kRangeFault);
  return is_deque ? std::deque<char>(run.size()).at(index)
                  : std::vector<char>(run.size()).at(index);
}

void need_one_type(Tracer& tracer, const Sequence& sequence) {
  tracer.need_host(
      {trace::Need::Reason::kValue,
       described("reading", sequence) + ", whose tensors differ in dtype or rank or are borrowed,",
       trace::kSizeOrigin});
}

/// One tensor made of all of a list's elements, by `stack` or by `concat`.
class Joining {
 public:
  using Work = std::function<Tensor(const trace::ListRun&)>;

  Joining(const Sequence& sequence, bool stacks, int64_t axis)
      : sequence_(&sequence), stacks_(stacks), list_(to_read(Tracer::current(), sequence)) {
    if (list_ && !list_->read_types()) {
      need_one_type(Tracer::current(), sequence);
      list_ = nullptr;
    }
    if (!list_) return;
    type_ = list_->columns[0].type;
    const int64_t rank = type_ ? type_->rank() + (stacks ? 1 : 0) : 0;
    if (axis < -rank || axis >= rank) {
      type_.reset();
    } else if (const int64_t position = axis < 0 ? axis + rank : axis; stacks) {
      type_->extents.insert(type_->extents.begin() + position, runtime::kDynamic);
    } else {
      type_->extents[position] = runtime::kDynamic;
    }
  }

  bool is_in_graph() const { return list_ != nullptr; }

  /// The result has the type that joining each element's first tensor gives.
  Tensor of_tensors(Work work) const { return record(type_, std::move(work)); }

  /// A call has one result, so the strings are joined once for each of their parts.
  template <class Join>
  StringTensor of_strings(Join join) const {
    using detail::StringParts;
    const auto part = [&](const Tensor& (*part_in)(const StringTensor&)) -> Work {
      return [join, part_in](const trace::ListRun& run) {
        std::vector<StringTensor> all;
        all.reserve(run.size());
        for (int64_t at = run.begin(); at < run.end(); ++at) {
          all.push_back(StringParts::make(tensor_in(run, at, 0), tensor_in(run, at, 1),
                                          tensor_in(run, at, 2)));
        }
        return Tensor(part_in(join(all)));
      };
    };
    const Tensor begins = of_tensors(part(StringParts::begins));
    const Tensor lengths = of_tensors(part(StringParts::lengths));
    return StringParts::make(
        begins, lengths,
        record(runtime::Type{uint8, {runtime::kDynamic}}, part(StringParts::bytes)));
  }

  static Tensor tensor_in(const trace::ListRun& run, int64_t position, int64_t column) {
    return Tensor(detail::Handle(run.get(position, column).array));
  }

 private:
  Tensor record(const std::optional<runtime::Type>& type, Work work) const {
    Tracer& tracer = Tracer::current();
    const Var value = tracer.lists.call(
        Code::kCall, stacks_ ? "stack a list" : "concatenate a list", {}, type ? &*type : nullptr,
        [number = list_->number, work = std::move(work)](ListRuns& runs, Operands) {
          return work(runs[number]).handle().array();
        });
    // Without a type, the call is sure to fail first, and with a better message.
    if (!type) throw Error(described("there is no such axis in", *sequence_));
    Tensor result;
    tracer.give(result.handle(), value);
    return result;
  }

  const Sequence* sequence_;
  bool stacks_;
  ListPtr list_;
  std::optional<runtime::Type> type_;
};

}  // namespace

void Element::release() const { Tracer::current().lists.release(std::exchange(alias, nullptr)); }

namespace list {

bool is_staged(const void* container) { return Tracer::current().lists.is_staged(container); }

void need_on_host(const void* container, const char* what) {
  Tracer& tracer = Tracer::current();
  if (tracer.lists.is_staged(container))
    tracer.need_host({trace::Need::Reason::kValue, what, trace::kSizeOrigin});
}

Number size(const Sequence& sequence) {
  Tracer& tracer = Tracer::current();
  const ListPtr list = to_read(tracer, sequence);
  if (!list) return Number::of(length_of(*object_of(sequence).layout, object_of(sequence).address));
  const Var size = tracer.lists.call(Code::kQuery, "count the elements", {}, &kIndexType,
                                     [number = list->number](ListRuns& runs, Operands) {
                                       return trace::to_array(Number::of(runs[number].size()));
                                     });
  return tracer.unknown(Kind::kU64, size, trace::kSizeOrigin);
}

void* find(const Sequence& sequence, const Element& element, Access access, const Number& index) {
  Tracer& tracer = Tracer::current();
  ListPtr list = to_read(tracer, sequence);
  if (!list && !index.known()) {
    if (!is_counter(tracer, index)) list = open(tracer, sequence);
    if (list && !list->read_types()) list = nullptr;
    if (list) {
      tracer.lists.start(*list);
      tracer.flow.favour_unrolling(0, tracer.origin_of(index));
    } else {
      need_value(index, described("the index into", sequence).c_str(), true);
    }
  }
  if (!list) return nullptr;
  if (!list->read_types()) {
    need_one_type(tracer, sequence);
    return nullptr;
  }
  const Var position = tracer.lists.call(
      Code::kCall, "find an element", {{tracer.var_of(convert(index, Kind::kU64))}}, &kIndexType,
      [number = list->number, access, is_deque = list->layout->is_deque](ListRuns& runs,
                                                                         Operands operands) {
        return trace::to_array(
            Number::of(locate(runs[number], access, trace::integer_in(operands[0]), is_deque)));
      });
  element.alias = tracer.lists.make_alias(
      list, tracer.unknown(Kind::kI64, position, trace::kSizeOrigin), element.use);
  return element.alias->bytes.data();
}

bool count(const Sequence& sequence, const Number& wanted, Number& result) {
  Tracer& tracer = Tracer::current();
  const ListPtr list = to_read(tracer, sequence);
  if (!list) return false;
  const auto answer = [number = list->number, from = *list->columns[0].kind, kind = wanted.kind()](
                          ListRuns& runs, Operands operands) {
    const trace::ListRun& run = runs[number];
    const Number given(kind, Payload::unpack({{kind}}, operands)[0].bits);
    return trace::visit(kind, [&]<class Common>(Common) {
      int64_t matches = 0;
      for (int64_t at = run.begin(); at < run.end(); ++at) {
        matches += Number(from, run.get(at, 0).bits).as<Common>() == given.as<Common>() ? 1 : 0;
      }
      return trace::to_array(Number::of(matches));
    });
  };
  result = tracer.unknown(Kind::kI64,
                          tracer.lists.call(Code::kQuery, "count a value",
                                            {{tracer.var_of(wanted)}}, &kIndexType, answer),
                          trace::kSizeOrigin);
  return true;
}

bool push(const Sequence& sequence, End end, const void* element) {
  Tracer& tracer = Tracer::current();
  const ListPtr list = to_change(tracer, sequence, element);
  if (!list) return false;
  tracer.lists.note_resizing(*list, end == End::kFront);
  Payload payload;
  tracer.lists.add_element(*list, static_cast<const std::byte*>(element), payload);
  tracer.lists.call(
      Code::kCall, "add an element", payload.operands, nullptr,
      [number = list->number, end, parts = payload.parts](ListRuns& runs, Operands operands) {
        runs[number].push(end == End::kFront, Payload::unpack(parts, operands));
        return ArrayPtr();
      });
  return true;
}

bool pop(const Sequence& sequence, End end) {
  Tracer& tracer = Tracer::current();
  const ListPtr list = to_change(tracer, sequence, nullptr);
  if (!list) return false;
  tracer.lists.note_resizing(*list, true);
  tracer.lists.call(Code::kCall, "remove an element", {}, nullptr,
                    [number = list->number, end](ListRuns& runs, Operands) {
                      if (runs[number].size() == 0) throw Error(kEmptyFault);
                      runs[number].pop(end == End::kFront);
                      return ArrayPtr();
                    });
  return true;
}

bool resize(const Sequence& sequence, const Number& size, const void* filler) {
  Tracer& tracer = Tracer::current();
  const ListPtr list = to_change(tracer, sequence, filler, !size.known());
  if (!list) {
    if (!size.known()) need_value(size, described("the size of", sequence).c_str(), true);
    return false;
  }
  tracer.lists.note_resizing(*list, true);
  Payload payload{{tracer.var_of(size)}, {}};
  if (filler != nullptr)
    tracer.lists.add_element(*list, static_cast<const std::byte*>(filler), payload);
  tracer.lists.call(
      Code::kCall, "resize a list", payload.operands, nullptr,
      [number = list->number, parts = payload.parts](ListRuns& runs, Operands operands) {
        runs[number].resize(trace::integer_in(operands[0]), Payload::unpack(parts, operands));
        return ArrayPtr();
      });
  return true;
}

bool join(const Sequence& sequence, bool stacks, int64_t axis, Tensor& result) {
  const Joining joining(sequence, stacks, axis);
  if (!joining.is_in_graph()) return false;
  result = joining.of_tensors([stacks, axis](const trace::ListRun& run) {
    std::vector<Tensor> tensors;
    tensors.reserve(run.size());
    for (int64_t at = run.begin(); at < run.end(); ++at)
      tensors.push_back(Joining::tensor_in(run, at, 0));
    return stacks ? stack(tensors, axis) : concat(tensors, axis);
  });
  return true;
}

bool join(const Sequence& sequence, bool stacks, int64_t axis, StringTensor& result) {
  const Joining joining(sequence, stacks, axis);
  if (!joining.is_in_graph()) return false;
  result = joining.of_strings([stacks, axis](std::span<const StringTensor> all) {
    return stacks ? stack(all, axis) : concat(all, axis);
  });
  return true;
}

bool join(const Sequence& sequence, const detail::StringOperand& separator, StringTensor& result) {
  const Joining joining(sequence, true, -1);
  if (!joining.is_in_graph()) return false;
  result = join(joining.of_strings(detail::line_up_strings), separator);
  return true;
}

bool to_tensor(const Sequence& sequence, Kind kind, Tensor& result) {
  Tracer& tracer = Tracer::current();
  const trace::LocalObject container = object_of(sequence);
  if (recording && !is_staged(sequence.address) &&
      are_pending(tracer, tracer.memory.within(container, false))) {
    if (const ListPtr list = open(tracer, sequence)) tracer.lists.start(*list);
  }
  const ListPtr list = to_read(tracer, sequence);
  if (!list) {
    tracer.publish(container, false, described("reading", sequence).c_str());
    return false;
  }
  const runtime::Type type{Scalar(Number(kind, 0)).dtype(), {runtime::kDynamic}};
  const auto answer = [number = list->number, from = *list->columns[0].kind, kind,
                       dtype = type.dtype](ListRuns& runs, Operands) {
    const trace::ListRun& run = runs[number];
    ArrayPtr array = runtime::Array::allocate({dtype, {run.size()}});
    std::byte* next = array->data();
    for (int64_t at = run.begin(); at < run.end(); ++at, next += runtime::size_of(dtype)) {
      trace::store(next,
                   trace::convert_known(trace::convert_known({from, run.get(at, 0).bits}, kind),
                                        trace::kind_of(dtype)));
    }
    return array;
  };
  tracer.give(result.handle(),
              tracer.lists.call(Code::kQuery, "make a tensor of a list", {}, &type, answer));
  return true;
}

void allow_assignment(const Sequence& sequence) {
  Tracer& tracer = Tracer::current();
  if (recording && tracer.flow.in_region() &&
      !tracer.flow.is_private(tracer.memory.birth_of(sequence.address))) {
    open(tracer, sequence);
  }
}

}  // namespace list
}  // namespace dy2st::staged
