// A call as a run of its one graph, for arguments like those that it had.
#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "dy2st/contents.h"
#include "frontend/trace/witness.h"

namespace dy2st::trace {

class Shortcut {
 public:
  using Tensors = std::span<Tensor* const>;

  /// `result` is in `blank`, and is left undefined. `arguments` is as the call left them, or empty.
  Shortcut(const Witness& witness, Site site, std::shared_ptr<void> blank, Tensors result,
           Tensors arguments);

  bool takes(const detail::Contents& arguments) const;
  /// Throws ConversionError unless it takes them.
  void require_arguments(const detail::Contents& arguments) const;
  /// Gives what the call would throw, and then changes nothing.
  std::exception_ptr run(Tensors arguments, Tensors result) const;

  const void* blank() const { return blank_.get(); }
  const Report& report() const { return report_; }

 private:
  struct Source {
    enum class Kind : uint8_t { kFixed, kArgument, kValue };
    Kind kind = Kind::kFixed;
    size_t index = 0;
    runtime::ArrayPtr fixed = nullptr;
    bool is_last_use = false;  // Of a value.
  };

  static Source source_of(const Witness& witness, const runtime::ArrayPtr& array);

  Site site_;
  std::vector<std::optional<runtime::Type>> types_;  // None for an undefined tensor.
  std::vector<uint64_t> host_arguments_;

  ProgramPtr program_;
  Bindings bindings_;
  std::vector<Source> inputs_;
  std::vector<int64_t> constants_;
  size_t values_;
  std::optional<size_t> outcome_;
  std::vector<Tape::Check> checks_;
  std::vector<HostCall> calls_;
  std::string name_scopes_;
  std::vector<std::exception_ptr> throws_;

  std::shared_ptr<void> blank_;
  std::vector<Source> results_;
  std::vector<std::pair<size_t, Source>> updates_;  // By argument.
  Report report_;
};

}  // namespace dy2st::trace
