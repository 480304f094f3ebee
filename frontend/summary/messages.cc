#include "frontend/summary/messages.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "dy2st/error.h"
#include "events.pb.h"
#include "frontend/summary/label.h"
#include "frontend/summary/parts.h"
#include "frontend/trace/dispatch.h"
#include "frontend/trace/replay.h"
#include "runtime/array.h"

namespace dy2st::summary {
namespace {

static_assert(std::endian::native == std::endian::little, "elements are copied as they are");

constexpr size_t kLongestMessage = std::numeric_limits<int>::max();
constexpr int kStringCode = 7;
/// TensorFlow's numbers for the dtypes.
constexpr auto kCodes = std::to_array<std::pair<DType, int>>({{bool_, 10},
                                                              {uint8, 4},
                                                              {int8, 6},
                                                              {int32, 3},
                                                              {int64, 9},
                                                              {float16, 19},
                                                              {bfloat16, 14},
                                                              {float32, 1},
                                                              {float64, 2}});
static_assert(kCodes.size() == kAllDTypes.size());

size_t bytes_of(const runtime::Type& type) { return type.numel() * runtime::size_of(type.dtype); }

void require_fit(size_t bytes) {
  if (bytes > kLongestMessage) throw Error("a summary cannot hold more than 2 GiB");
}

std::string_view serialize(const google::protobuf::MessageLite& message, std::string& bytes) {
  const size_t size = message.ByteSizeLong();
  require_fit(size);
  bytes.resize(size);
  auto* first = reinterpret_cast<uint8_t*>(bytes.data());
  return {bytes.data(),
          static_cast<size_t>(message.SerializeWithCachedSizesToArray(first) - first)};
}

bool deserialize(std::string_view bytes, google::protobuf::MessageLite& message) {
  return bytes.size() <= kLongestMessage &&
         message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

void encode(const Metadata& metadata, proto::Metadata& message) {
  if (!metadata.plugin_name.empty()) message.mutable_plugin()->set_name(metadata.plugin_name);
  if (!metadata.plugin_content.empty()) {
    message.mutable_plugin()->set_content(metadata.plugin_content);
  }
  if (!metadata.display_name.empty()) message.set_display_name(metadata.display_name);
  if (!metadata.description.empty()) message.set_description(metadata.description);
  if (metadata.data_class != DataClass::kUnknown) {
    message.set_data_class(static_cast<int>(metadata.data_class));
  }
}

void encode(std::span<const Tensor> parts, proto::Tensor& message) {
  constexpr std::string_view kReader = "a summary";
  // The first of a string tensor's parts has its shape.
  const runtime::ArrayPtr array = trace::host_array(parts[0].handle(), kReader);
  const runtime::Type& type = array->type();
  proto::Tensor::Shape& shape = *message.mutable_shape();
  for (const int64_t extent : type.extents) shape.add_axis()->set_size(extent);
  if (parts.size() != kStringParts) {
    require_fit(bytes_of(type));
    message.set_dtype(std::ranges::find(kCodes, type.dtype, &std::pair<DType, int>::first)->second);
    message.mutable_content()->assign(reinterpret_cast<const char*>(array->contiguous_data()),
                                      bytes_of(type));
    return;
  }
  message.set_dtype(kStringCode);
  const StringTensor value = strings_from(parts);
  const auto strings = detail::HostStrings::of(value, kReader);
  for (size_t i = 0, total = 0; i < strings.size(); ++i) {
    require_fit(total += strings[i].size() + 1);
    message.add_strings()->assign(strings[i]);
  }
}

[[noreturn]] void fail(const std::string& cause) {
  throw Error(absl::StrCat("cannot parse the summary: ", cause));
}

void decode(const proto::Tensor& message, Value& value) {
  const bool has_strings = message.dtype() == kStringCode;
  const auto* code = std::ranges::find(kCodes, message.dtype(), &std::pair<DType, int>::second);
  if (!has_strings && code == kCodes.end()) fail("it holds no tensor of a known dtype");
  runtime::Type type{has_strings ? int64 : code->first, {}};
  for (const auto& axis : message.shape().axis()) type.extents.push_back(axis.size());
  const std::string& content = message.content();
  const bool is_filled =
      std::ranges::none_of(type.extents, [](int64_t extent) { return extent < 0; }) &&
      runtime::is_addressable(type) &&
      (has_strings ? message.strings_size() == type.numel() : content.size() == bytes_of(type));
  if (!is_filled) fail("its elements do not fit its shape");
  if (has_strings) {
    const std::vector<std::string_view> texts(message.strings().begin(), message.strings().end());
    value.strings = strings(texts, Shape(type.extents));
    return;
  }
  if (type.dtype == bool_ && std::ranges::any_of(content, [](uint8_t byte) { return byte > 1; })) {
    fail("a bool is neither 0 nor 1");
  }
  runtime::ArrayPtr array = runtime::Array::allocate(type);
  std::ranges::copy(content, reinterpret_cast<char*>(array->data()));
  value.tensor = Tensor(detail::Handle(std::move(array)));
}

}  // namespace

struct Encoder::Messages {
  proto::Summary summary;
  proto::Event event;
  std::string summary_bytes;
  std::string event_bytes;
};

Encoder::Encoder() : messages_(std::make_unique<Messages>()) {}
Encoder::~Encoder() = default;

std::string_view Encoder::summary(const Label& label, std::span<const Tensor> parts) {
  messages_->summary.Clear();
  proto::Summary::Value& value = *messages_->summary.add_value();
  trace::Replay::retag(value.mutable_tag()->assign(label.tag));
  encode(label.metadata, *value.mutable_metadata());
  encode(parts, *value.mutable_tensor());
  return serialize(messages_->summary, messages_->summary_bytes);
}

std::string_view Encoder::event(double wall_time, int64_t step, std::string_view summary) {
  proto::Event& event = messages_->event;
  event.set_wall_time(wall_time);
  event.set_step(step);
  event.mutable_summary()->assign(summary);
  return serialize(event, messages_->event_bytes);
}

std::string_view Encoder::first_event(double wall_time) {
  proto::Event event;
  event.set_wall_time(wall_time);
  event.set_file_version("brain.Event:2");
  return serialize(event, messages_->event_bytes);
}

Value decode_summary(std::string_view bytes) {
  proto::Summary summary;
  if (!deserialize(bytes, summary)) fail("it is not a protocol buffer");
  if (summary.value_size() != 1) fail(absl::StrCat("it holds ", summary.value_size(), " values"));
  const proto::Metadata& metadata = summary.value(0).metadata();
  Value value;
  value.tag = summary.value(0).tag();
  value.metadata = {metadata.display_name(), metadata.description(), metadata.plugin().name(),
                    metadata.plugin().content(), static_cast<DataClass>(metadata.data_class())};
  decode(summary.value(0).tensor(), value);
  return value;
}

void decode_event(std::string_view bytes, std::vector<Event>& events) {
  proto::Event event;
  if (!deserialize(bytes, event)) throw Error("a record is not an event");
  if (!event.has_summary()) return;
  events.push_back({event.wall_time(), event.step(), decode_summary(event.summary())});
}

}  // namespace dy2st::summary
