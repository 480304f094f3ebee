#pragma once

namespace dy2st {

/// How many threads share a large op, in eager and static code alike. At first it is
/// DY2ST_NUM_THREADS, or else OpenMP's default. Only oneDNN's rounding can depend on it.
int num_threads();
/// For the whole process, from the next op on. Throws Error unless it is from 1 to 1,024.
void set_num_threads(int count);

}  // namespace dy2st
