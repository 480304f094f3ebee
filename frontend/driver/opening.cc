#include "frontend/driver/opening.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Regex.h"

namespace dy2st::driver {

std::vector<std::string> opening_includes(std::string_view text) {
  const llvm::Regex harmless(
      R"re(^#[[:blank:]]*(include[[:blank:]]*(<[^>]*>|"[^"]*")|pragma[[:blank:]]+once|)re"
      R"re(line[[:blank:]]+[0-9]+([[:blank:]]+"[^"]*")?))re");
  std::vector<std::string> names;
  llvm::StringRef rest = text;
  rest.consume_front("\xEF\xBB\xBF");
  while (true) {
    rest = rest.ltrim();
    llvm::StringRef passed = rest.substr(0, rest.find_first_of("\r\n"));
    llvm::SmallVector<llvm::StringRef> groups;
    if (rest.starts_with("/*")) {
      passed = rest.take_front(rest.drop_front(2).split("*/").first.size() + 4);
    } else if (harmless.match(passed, &groups)) {
      passed = groups[0];
      if (!groups[2].empty()) names.push_back(groups[2].str());
    } else if (!rest.starts_with("//")) {
      return names;
    }
    // A backslash that joins two lines can move the end of a comment.
    if (passed.contains("*\\") || passed.rtrim().ends_with("\\")) return names;
    rest = rest.drop_front(passed.size());
  }
}

}  // namespace dy2st::driver
