#include "tests/parity/parity.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <regex>
#include <sstream>
#include <variant>

namespace parity_test {
namespace {

using dy2st::Tensor;
using dy2st::parity::Leaves;

std::vector<std::string> split(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), std::istream_iterator<std::string>()};
}

// In the notation of `Results`.
std::string text_of(const Leaves& leaves) {
  std::ostringstream text;
  text.precision(17);
  for (const auto& [path, value] : leaves) {
    if (const auto* tensor = std::get_if<Tensor>(&value)) {
      text << tensor->shape() << ' ';
      for (const double element : tensor->to_vector<double>()) text << element << ' ';
    } else if (const auto* number = std::get_if<double>(&value)) {
      text << *number << ' ';
    } else if (!path.ends_with(".size()")) {
      text << std::get<std::string>(value) << ' ';
    }
  }
  return text.str();
}

bool same_word(const std::string& expected, const std::string& actual) {
  double want = 0;
  double got = 0;
  if (std::istringstream(expected) >> want && std::istringstream(actual) >> got) {
    return std::fabs(got - want) <= 1e-6 + (1e-5 * std::fabs(want));
  }
  return expected == (actual == "-nan" ? "nan" : actual);
}

std::vector<Leaves> run_eagerly(const Subject& fn, const Tensors& inputs, const Results& results) {
  std::vector<Leaves> eager;
  eager.reserve(inputs.size());
  for (const Tensor& input : inputs) eager.push_back(fn.eager(input));
  EXPECT_TRUE(results.empty() || results.size() == inputs.size()) << "one result for each input";
  for (size_t i = 0; i < std::min(results.size(), eager.size()); ++i) {
    const std::string text = text_of(eager[i]);
    EXPECT_TRUE(std::ranges::equal(split(results[i]), split(text), same_word))
        << "for " << inputs[i] << " the eager result is " << text << "and not " << results[i];
  }
  return eager;
}

void expect_results(const Subject::Call& call, const Tensors& inputs,
                    const std::vector<Leaves>& eager, const char* when) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto difference =
        dy2st::parity::compare(eager[i], call(inputs[i]), {.rtol = 0, .atol = 0}).first_difference;
    if (!difference) continue;
    ADD_FAILURE() << when << ", for " << inputs[i] << ", " << difference->where << ": eager "
                  << difference->expected << ", static " << difference->actual;
  }
}

void expect_message(const std::string& message, const std::string& pattern) {
  EXPECT_TRUE(std::regex_search(message, std::regex(pattern, std::regex::icase)))
      << message << "\ndoes not match " << pattern;
}

void expect_located(const dy2st::ConversionError& refusal) {
  expect_message(refusal.what(), R"(^[^:\n]+\.(cc|h):\d+)");
}

void expect_run_time_error(const Subject::Call& call, const Tensor& input) {
  try {
    call(input);
    ADD_FAILURE() << "nothing was thrown";
  } catch (const dy2st::ConversionError& refusal) {
    ADD_FAILURE() << "refused: " << refusal.what();
  } catch (const dy2st::Error&) {
    SUCCEED();
  }
}

}  // namespace

void expect_one_graph(const Subject& fn, const Tensors& inputs, const Results& results,
                      const Graph& graph) {
  const std::vector<Leaves> eager = run_eagerly(fn, inputs, results);
  expect_results(fn.strict, inputs, eager, "at first");
  expect_results(fn.strict, inputs, eager, "when repeated");
  const dy2st::Stats stats = fn.strict_function.stats();
  EXPECT_EQ(stats.graphs, 1) << fn.strict_function.explain();
  EXPECT_GE(stats.compiles, 1);
  EXPECT_LE(stats.compiles, graph.max_compiles);
  EXPECT_GE(stats.while_ops, graph.min_whiles) << fn.strict_function.graph();
  EXPECT_GE(stats.cond_ops, graph.min_conds) << fn.strict_function.graph();
  EXPECT_LE(stats.ops, graph.max_ops);
}

void expect_never_wrong(const Subject& fn, const Tensors& inputs, const Results& results) {
  const std::vector<Leaves> eager = run_eagerly(fn, inputs, results);
  try {
    expect_results(fn.strict, inputs, eager, "by default");
  } catch (const dy2st::ConversionError& refusal) {
    expect_located(refusal);
  }
  expect_results(fn.with_graph_breaks, inputs, eager, "with graph breaks");
}

void expect_refused(const Subject& fn, const Tensor& input, const std::string& pattern) {
  fn.eager(input);
  try {
    fn.strict(input);
    ADD_FAILURE() << "no ConversionError";
  } catch (const dy2st::ConversionError& refusal) {
    expect_located(refusal);
    expect_message(refusal.what(), pattern);
  }
}

void expect_throws_alike(const Subject& fn, const Tensor& good, const Tensor& bad,
                         const Results& results) {
  const std::vector<Leaves> eager = run_eagerly(fn, {good}, results);
  expect_results(fn.strict, {good}, eager, "before the error");
  expect_run_time_error(fn.eager, bad);
  expect_run_time_error(fn.strict, bad);
  expect_results(fn.strict, {good}, eager, "after the error");
}

}  // namespace parity_test
