#include "frontend/tensor/einsum_equation.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"

namespace dy2st::ops {
namespace {

/// The labels of an ellipsis end here, since broadcasting aligns last axes. No rank is higher.
constexpr Label kEllipsisEnd = 64;

/// The subscripts of one operand, or of the output.
struct Subscripts {
  Subscripts(const Call& call, std::string_view text) {
    for (size_t i = 0; i < text.size(); ++i) {
      if (absl::ascii_isalpha(text[i])) {
        letters.push_back(text[i]);
      } else if (!ellipsis && text.substr(i).starts_with("...")) {
        ellipsis = letters.size();
        i += 2;
      } else if (text[i] != ' ') {
        call.fail("the subscripts may hold only letters and one \"...\" each");
      }
    }
  }

  /// With `hidden` axes in place of the ellipsis.
  Labels expanded(size_t hidden) const {
    Labels labels = letters;
    for (size_t i = 1; i <= hidden; ++i) {
      labels.insert(labels.begin() + ellipsis.value_or(0), kEllipsisEnd - i);
    }
    return labels;
  }

  Labels letters;
  std::optional<size_t> ellipsis;
};

}  // namespace

Equation::Equation(const Call& call, std::string_view text, std::span<const Tensor> operands) {
  const size_t arrow = text.find("->");
  std::string_view rest = text.substr(0, arrow);
  const int64_t lists = std::ranges::count(rest, ',') + 1;
  call.require(lists == std::ssize(operands), "the equation is for ", lists,
               " operands, but there are ", std::ssize(operands));
  LabelSet seen;
  LabelSet repeated;
  size_t most_hidden = 0;
  for (const Tensor& operand : operands) {
    const std::string_view own = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(own.size() + 1, rest.size()));
    const Subscripts subscripts(call, own);
    const int64_t hidden = operand.ndim() - std::ssize(subscripts.letters);
    call.require(hidden == 0 || (hidden > 0 && hidden <= kEllipsisEnd && subscripts.ellipsis),
                 "the subscripts \"", own, "\" do not fit operand ", std::ssize(inputs),
                 ", of rank ", operand.ndim());
    most_hidden = std::max<size_t>(most_hidden, hidden);
    inputs.push_back(subscripts.expanded(hidden));
    for (const Label letter : subscripts.letters) {
      repeated[letter] = seen[letter];
      seen[letter] = true;
    }
  }

  Subscripts result(call, arrow == std::string_view::npos ? "..." : text.substr(arrow + 2));
  if (arrow == std::string_view::npos) {
    for (Label letter = 'A'; letter <= 'z'; ++letter) {
      if (seen[letter] && !repeated[letter]) result.letters.push_back(letter);
    }
  }
  call.require(most_hidden == 0 || result.ellipsis, "the output needs \"...\", as an input has it");
  for (const Label letter : result.letters) {
    if (!seen[letter])
      call.fail(absl::StrCat("the output's ", describe(letter), " is in no input"));
    if (std::ranges::count(result.letters, letter) > 1) {
      call.fail(absl::StrCat("the output has ", describe(letter), " more than once"));
    }
  }
  output = result.expanded(most_hidden);
}

std::string describe(Label label) {
  if (label < kEllipsisEnd) return absl::StrCat("axis ", label - kEllipsisEnd, " of \"...\"");
  return {'\'', static_cast<char>(label), '\''};
}

}  // namespace dy2st::ops
