#include "frontend/driver/dependencies.h"

#include <algorithm>
#include <string>
#include <string_view>

namespace dy2st::driver {

std::vector<Path> prerequisites(std::string_view rule) {
  std::vector<Path> files;
  std::string name;
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const std::string_view pair = rule.substr(i, 2);
    if (pair == "\\ " || pair == "\\\t" || pair == "\\#" || pair == "$$") {
      name += rule[++i];
    } else if (pair != "\\\n" && rule[i] != ' ' && rule[i] != '\n') {
      name += rule[i];
    } else if (!name.empty()) {
      files.push_back(std::filesystem::absolute(name));
      name.clear();
    }
  }
  return files;
}

std::vector<Path> included_files(const Words& preprocess, const Path& scratch) {
  const Path rule = scratch / "included.d";
  const Words command = preprocess + Words{"-w", "-M", "-MT", "source", "-MF", rule};
  if (!run(command, {.output = "", .errors = scratch / "included.log"}).ok()) return {};
  return prerequisites(read_file(rule));
}

bool includes_dy2st(const std::vector<Path>& files) {
  // Every header that mentions tensors or static functions includes one of these.
  return std::ranges::any_of(files, [](const Path& file) {
    return file.native().ends_with("/dy2st/handle.h") ||
           file.native().ends_with("/dy2st/to_static.h");
  });
}

Exit write_depfile(const Words& preprocess, const Arguments& arguments, const Path& target) {
  const Argument* request = find_last(arguments, {options::OPT_MD, options::OPT_MMD});
  if (request == nullptr) return {};
  Words flags = {"-w", request->is({options::OPT_MD}) ? "-M" : "-MM"};
  if (find_last(arguments, {options::OPT_MF}) == nullptr) {
    flags = flags + Words{"-MF", Path(target).replace_extension(".d")};
  }
  if (find_last(arguments, {options::OPT_MT, options::OPT_MQ}) == nullptr) {
    flags = flags + Words{"-MQ", target};
  }
  const Arguments details =
      only(arguments, {options::OPT_MF, options::OPT_MT, options::OPT_MQ, options::OPT_MP});
  return run(preprocess + flags + words_of(details));
}

}  // namespace dy2st::driver
