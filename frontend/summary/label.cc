#include "frontend/summary/label.h"

#include <llvm/Support/ConvertUTF.h>

#include "absl/strings/str_cat.h"

namespace dy2st::summary {
namespace {

void require_utf8(const ops::Call& call, const std::string& text, const char* field) {
  const auto* first = reinterpret_cast<const llvm::UTF8*>(text.data());
  if (text.empty() || llvm::isLegalUTF8String(&first, first + text.size()) != 0) return;
  call.fail(absl::StrCat("the ", field, " is not UTF-8"));
}

}  // namespace

Label::Label(const ops::Call& call, std::string_view name, const Options& options)
    : tag(NameScope::prefix().append(name)), metadata(options.metadata) {
  if (name.empty()) call.fail("the name is empty");
  if (options.display_name) metadata.display_name = *options.display_name;
  if (options.description) metadata.description = *options.description;
  require_utf8(call, tag, "tag");
  require_utf8(call, metadata.display_name, "display name");
  require_utf8(call, metadata.description, "description");
  require_utf8(call, metadata.plugin_name, "plugin's name");
}

}  // namespace dy2st::summary
