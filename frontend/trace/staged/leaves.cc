#include "frontend/trace/staged/leaves.h"

#include <cstring>
#include <string>

namespace dy2st::staged {

using Form = trace::Layout::Form;
using trace::Leaf;

namespace {

bool same_host_value(const Leaf& a, const Leaf& b) {
  if (a.layout->form != b.layout->form) return false;
  switch (a.layout->form) {
    case Form::kTensor:
    case Form::kVector:
      return true;
    case Form::kOptional:
      return a.length == b.length;
    case Form::kNumber:
      return a.layout->kind == b.layout->kind;
    case Form::kPlain:
      return a.layout->size == b.layout->size &&
             std::memcmp(a.address, b.address, a.layout->size) == 0;
    case Form::kReference:
      return std::memcmp(a.address, b.address, sizeof(void*)) == 0;
    case Form::kString:
      return *reinterpret_cast<std::string*>(a.address) ==
             *reinterpret_cast<std::string*>(b.address);
    default:
      return false;
  }
}

}  // namespace

void fold_lists(trace::Tracer& tracer, trace::Leaves& target, trace::Leaves& source,
                ChangeEnd change) {
  if (tracer.lists.empty() && change == nullptr) return;
  for (size_t i = 0; i < target.size() && i < source.size(); ++i) {
    if (!target[i].layout->is_listable || !source[i].layout->is_listable) continue;
    ChangeEnd own = i == 0 ? change : nullptr;
    bool is_list = target[i].length != source[i].length;
    for (const Leaf& side : {target[i], source[i]}) {
      if (const trace::ListPtr list = tracer.lists.at(side.address)) own = list->change;
      is_list |= tracer.lists.is_staged(side.address);
    }
    if (!is_list || own == nullptr) continue;
    for (trace::Leaves* leaves : {&target, &source}) {
      Leaf& leaf = (*leaves)[i];
      leaf.change = own;
      if (leaf.length == 0) continue;
      const size_t width =
          leaves_of(leaf.layout->parts[0], element_of(*leaf.layout, leaf.address, 0)).size();
      leaves->erase(&leaf + 1, &leaf + 1 + (std::exchange(leaf.length, 0) * width));
    }
  }
}

Difference compare_structure(const trace::Leaves& target, const trace::Leaves& source) {
  for (size_t i = 0; i < target.size() && i < source.size(); ++i) {
    if (!same_host_value(target[i], source[i])) return {Difference::What::kHostValue};
    if (target[i].length != source[i].length) {
      return {Difference::What::kLength, target[i].length, source[i].length};
    }
  }
  return {target.size() == source.size() ? Difference::What::kNone : Difference::What::kHostValue};
}

void copy_leaves(trace::Tracer& tracer, const trace::Leaves& target, const trace::Leaves& source) {
  for (size_t i = 0; i < target.size(); ++i) {
    const Leaf& to = target[i];
    const Leaf& from = source[i];
    if (to.change != nullptr) {
      tracer.lists.assign(to, from);
    } else if (to.layout->form == Form::kTensor) {
      handle_at(to) = handle_at(from);
    } else if (to.layout->form == Form::kNumber) {
      tracer.write(to.address, tracer.read(from.address, from.layout->kind));
    } else if (to.layout->form == Form::kOptional) {
      const Number engaged = tracer.read(from.address, Kind::kBool);
      tracer.write_entry(tracer.engage(to.address, *to.layout), engaged);
      if (engaged.known() && !engaged.as<bool>()) i += from.length;
    }
  }
}

}  // namespace dy2st::staged
