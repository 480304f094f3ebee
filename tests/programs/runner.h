// What each random program is written against, and the main that reports what it does.
#pragma once

#include <dy2st/dy2st.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <deque>
#include <functional>
#include <iostream>
#include <list>
#include <optional>
#include <ranges>
#include <sstream>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

namespace programs {

using dy2st::Tensor;

enum class Mode : uint8_t { kLow, kMiddle, kHigh };

struct Record {
  Tensor t;
  int n;
  double d;
};

struct State {
  int n = 1;
  unsigned u = 7;
  double d = 0.5;
  bool flag = false;
  int16_t narrow = 3;
  Mode mode = Mode::kLow;
  std::array<int, 3> cells = {1, 2, 3};
  std::vector<int> heap = {4, 5, 6};
  Tensor t = dy2st::tensor<int64_t>({2, 3});
  std::vector<Tensor> list = {t + 1, t * 2};
  Record record{t, 4, 1.5};
  std::optional<Record> best;
  Tensor row = dy2st::tensor<int64_t>({4, 1, 6});  // Of any length, as are these containers.
  std::vector<int> stack = {2};
  std::deque<Record> queue;
  std::vector<Tensor> rows = {row, t};
  std::list<int> log;
};

inline int global = 0;

struct Guard {
  State& state;
  int id;
  ~Guard() { state.log.push_back(id + state.n); }
};

struct Thrown : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline std::ostream& operator<<(std::ostream& out, const Record& record) {
  return out << record.t << ' ' << record.n << ' ' << record.d;
}

using Program = Record (*)(Tensor, Tensor&, State&);

/// Prints what a call gives, and all that it could change.
template <class F>
void report(int id, const char* mode, F& function) {
  const std::array<std::array<int64_t, 2>, 5> inputs = {
      {{0, 1}, {5, -3}, {-7, 12}, {9, 9}, {2, 4}}};
  for (size_t i = 0; i < inputs.size(); ++i) {
    State state;
    global = 2;
    Tensor y = dy2st::tensor<int64_t>({inputs[i][1], 3});
    std::ostringstream line;
    line << std::hexfloat;
    bool is_exact = true;
    try {
      line << function(dy2st::tensor(inputs[i]), y, state);
    } catch (const dy2st::ConversionError& error) {
      std::string message = error.what();
      std::ranges::replace(message, '\n', ' ');
      std::cout << id << ' ' << i << ' ' << mode << " refused " << message << '\n';
      continue;
    } catch (const dy2st::Error&) {
      // After an Error, what was being updated may keep an earlier value.
      line << "Error";
      is_exact = false;
    } catch (const Thrown& thrown) {
      line << "Thrown " << thrown.what();
    }
    if (is_exact) {
      line << " | " << y << ' ' << global << ' ' << state.n << ' ' << state.u << ' ' << state.d
           << ' ' << state.flag << ' ' << state.narrow << ' ' << static_cast<int>(state.mode) << ' '
           << state.t << state.list[0] << state.list[1] << state.record;
      for (size_t k = 0; k < 3; ++k) line << ' ' << state.cells[k] << ' ' << state.heap[k];
      if (state.best) line << " best " << *state.best;
      line << " row " << state.row;
      for (const int item : state.stack) line << " stack " << item;
      for (const Record& item : state.queue) line << " queue " << item;
      for (const Tensor& item : state.rows) line << " rows " << item;
    }
    line << " | " << state.log.size();
    for (const int entry : state.log) line << ' ' << (is_exact ? entry : 0);
    std::string text = line.str();
    std::ranges::replace(text, '\n', ' ');
    std::cout << id << ' ' << i << ' ' << mode << ' ' << text << std::endl;
  }
}

inline void run(int id, Program program, bool is_reference) {
  if (is_reference) return report(id, "eager", program);
  auto strict = dy2st::to_static(program);
  report(id, "strict", strict);
  auto lenient = dy2st::to_static(program, {.allow_graph_breaks = true});
  report(id, "breaks", lenient);
}

}  // namespace programs
