#include "frontend/rewriter/unit.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace dy2st::rewriter {

std::string Unit::copy(Span span) const {
  std::string text;
  for (size_t i = span.begin; i < span.end; ++i) {
    if (i > span.begin) text += ' ';
    const auto it = additions.find(i);
    if (it == additions.end()) {
      text += source.spelling(i);
      continue;
    }
    const Addition& addition = it->second;
    absl::StrAppend(&text, addition.before, source.spelling(i), addition.after,
                    addition.hook ? addition.hook() : "");
  }
  return text;
}

std::string Unit::splice(Span span, std::vector<Piece> pieces) const {
  // An implicit node borrows a neighbour's tokens, and gives them back unchanged.
  std::erase_if(pieces, [&](const Piece& piece) {
    return piece.span.empty() || piece.span.begin < span.begin || piece.span.end > span.end ||
           (piece.span.end - piece.span.begin == 1 && piece.text == copy(piece.span));
  });
  // Of two that start together, the one with the user's text is the longer.
  std::ranges::sort(
      pieces, {}, [](const Piece& piece) { return std::pair(piece.span.begin, ~piece.span.end); });
  std::string text;
  const auto add = [&](const std::string& more) {
    absl::StrAppend(&text, text.empty() || more.empty() ? "" : " ", more);
  };
  size_t next = span.begin;
  for (const Piece& piece : pieces) {
    if (piece.span.begin < next) continue;
    add(copy({next, piece.span.begin}));
    add(piece.text);
    next = piece.span.end;
  }
  add(copy({next, span.end}));
  return text;
}

}  // namespace dy2st::rewriter
