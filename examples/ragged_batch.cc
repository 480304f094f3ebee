// Summarises a batch of documents of different lengths, without padding, in one compiled graph.
//   ./run check examples/ragged_batch.cc
#include <dy2st/dy2st.h>

#include <iostream>

using namespace dy2st;

struct Summaries {
  Tensor topics;          // A vector for each document.
  RaggedTensor keywords;  // The tokens that got more than their share of its attention.
  int rounds = 0;
};

RaggedTensor softmax_rows(const RaggedTensor& scores) {
  const RaggedTensor weights = exp(scores - max(scores, 1, true));
  return weights / sum(weights, 1, true);
}

// Each document attends to its own words with its topic as the query, until the topics settle.
Summaries summarise(const RaggedTensor& documents, const Tensor& embeddings) {
  constexpr int kStopWords = 3;
  constexpr int kMostRounds = 50;
  const RaggedTensor tokens = documents[documents >= kStopWords];
  const RaggedTensor words = take(embeddings, tokens);  // [document, word, feature]

  Tensor topics = zeros({tokens.nrows(), embeddings.size(1)});
  RaggedTensor attention =
      zeros_like(words[{Slice(), Slice(), Slice(0, 1)}]);  // [document, word, 1]
  int rounds = 0;
  while (rounds < kMostRounds) {
    ++rounds;
    attention = softmax_rows(0.25 * sum(words * expand_dims(topics, 1), 2, true));
    const Tensor next = sum(words * attention, 1).to_tensor();
    const Tensor change = max(abs(next - topics));
    topics = next;
    if (change < 1e-4) break;
  }
  return {topics, tokens[any(attention > mean(attention, 1, true), 2)], rounds};
}

RaggedTensor sample_documents() {
  return ragged<int64_t>(
      {{0, 7, 12, 1, 9, 7}, {2, 1}, {15, 4, 0, 4, 11}, {}, {5, 8, 3, 14, 2, 6, 10}});
}

Tensor sample_embeddings() { return RandomGenerator(1).normal({16, 8}); }

DY2ST_CHECK(summarise, sample_documents(), sample_embeddings());

int main() {
  auto fast = to_static(summarise);
  const Summaries summaries = fast(sample_documents(), sample_embeddings());
  std::cout << summaries.keywords << " after " << summaries.rounds << " rounds\n" << fast.explain();
}
