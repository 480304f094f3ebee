// The branches and loop exits of a staged copy. None of this does anything unless a checker asks
// which of them a call takes.
#pragma once

namespace dy2st::staged {

class Frame;

/// A place in the function's table. A condition's way for false follows its way for true.
using Way = int;
inline constexpr Way kNoWay = -1;
inline constexpr char kEndOfField = '\37';

/// The table has four fields for each way: its file, unless that is the one before's; its line; its
/// ordinal; and what it is.
void declare_ways(const Frame& frame, const char* table);
void take(const Frame& frame, Way way);
/// Gives the condition back.
bool take_side(const Frame& frame, Way first, bool condition);

}  // namespace dy2st::staged
