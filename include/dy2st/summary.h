// Summaries for TensorBoard. docs/summaries.md has the rules.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dy2st/name_scope.h"
#include "dy2st/shape.h"
#include "dy2st/strings.h"
#include "dy2st/tensor.h"

namespace dy2st {
namespace summary {

class EventFile;

/// How TensorBoard stores a tag's values.
enum class DataClass : uint8_t { kUnknown, kScalar, kTensor, kBlobSequence };

struct Metadata {
  std::string display_name = {};
  /// Markdown.
  std::string description = {};
  /// The dashboard that shows it, as in "scalars". Without one, none does.
  std::string plugin_name = {};
  std::string plugin_content = {};
  DataClass data_class = DataClass::kUnknown;
};

struct Options {
  // Each of these two, even if empty, takes the place of the metadata's.
  std::optional<std::string> display_name = {};
  std::optional<std::string> description = {};
  Metadata metadata = {};
};

/// What a summary holds.
struct Value {
  std::string tag;
  Metadata metadata;
  /// Undefined if it holds strings.
  Tensor tensor;
  StringTensor strings;
};

struct Event {
  /// In seconds since 1970.
  double wall_time = 0;
  int64_t step = 0;
  Value value;
};

/// The reverse of `tensor_summary`. Throws Error for any other bytes.
Value parse(const detail::StringOperand& serialized);

/// The summaries in a Writer's file. A last record that is cut short is left out; a damaged one
/// throws Error.
std::vector<Event> read_events(const std::string& path);

/// Writes a TensorBoard event file. In a static call each write is an op, so a tensor may decide
/// whether and how often it runs. Copies share the file, and so may threads.
///
/// A step is an integer, or an integer tensor of one element. An event reaches the file within a
/// second. If that fails, the next write or `flush` tries again and throws Error.
class Writer {
  using Name = detail::TextView;

 public:
  /// Starts a new file in the folder, which it creates if need be.
  explicit Writer(const std::string& folder);

  /// A number, or a tensor of one element, as float32.
  void scalar(const Name& name, const Operand& value, const Operand& step,
              const Options& options = {}) const;
  /// Counts the finite values in equal buckets, from the least to the greatest.
  void histogram(const Name& name, const Tensor& values, const Operand& step,
                 const detail::Integer& buckets = 30, const Options& options = {}) const;
  /// Markdown. TensorBoard shows a vector or a matrix of strings as a table.
  void text(const Name& name, const detail::StringOperand& text, const Operand& step,
            const Options& options = {}) const;
  /// Any value, exactly.
  void tensor(const Name& name, const Operand& value, const Operand& step,
              const Options& options = {}) const;
  void tensor(const Name& name, const detail::StringOperand& value, const Operand& step,
              const Options& options = {}) const;
  /// What `tensor_summary` gave.
  void write(const detail::StringOperand& serialized, const Operand& step) const;

  /// Hands every event so far to the operating system. The last copy's destructor does so too, and
  /// reports a failure on standard error.
  void flush() const;

  /// The event file.
  std::string path() const;

 private:
  std::shared_ptr<EventFile> file_;
};

}  // namespace summary

/// One string: a serialised `Summary` of the value. Its tag is `name`, after the name scopes.
StringTensor tensor_summary(const detail::TextView& name, const Operand& value,
                            const summary::Options& options = {});
StringTensor tensor_summary(const detail::TextView& name, const detail::StringOperand& value,
                            const summary::Options& options = {});

}  // namespace dy2st
