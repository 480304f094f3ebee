#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <sstream>
#include <thread>

#include "frontend/summary/messages.h"
#include "frontend/summary/records.h"
#include "tests/parity/parity.h"
#include "tests/support/cache_folder.h"

using namespace dy2st;
using parity_test::f32;
using summary::Writer;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::ThrowsMessage;

namespace {

using Lines = std::vector<std::string>;

template <class E = Error>
auto fails_with(const char* pattern) {
  return ThrowsMessage<E>(ContainsRegex(pattern));
}

std::string hex(std::string_view bytes) {
  std::string text;
  for (const uint8_t byte : bytes)
    (text += "0123456789abcdef"[byte / 16]) += "0123456789abcdef"[byte % 16];
  return text;
}

Lines lines_in(const std::string& path) {
  Lines lines;
  for (const auto& [time, step, value] : summary::read_events(path)) {
    std::ostringstream line;
    line << step << ' ' << value.tag << ' ';
    value.tensor.defined() ? line << value.tensor : line << value.strings;
    lines.push_back(line.str());
  }
  return lines;
}

Lines flushed(const Writer& writer) {
  writer.flush();
  return lines_in(writer.path());
}

std::string printed_by(const std::function<void()>& run) {
  testing::internal::CaptureStdout();
  try {
    run();
  } catch (const std::exception& error) {
    std::cout << error.what();
  }
  std::cout.flush();
  return testing::internal::GetCapturedStdout();
}

class Summaries : public test::CacheFolder {
 protected:
  std::string logs() const { return folder() / "logs" / "run"; }
};

TEST(TensorSummary, HasTheTagOfItsScopes) {
  const auto tag = [](const char* name) { return summary::parse(tensor_summary(name, 1)).tag; };
  EXPECT_EQ(tag("s1"), "s1");
  std::optional<NameScope> foo("foo");
  EXPECT_EQ(tag("s2"), "foo/s2");
  const NameScope zod("zod");
  EXPECT_EQ(tag("s3"), "foo/zod/s3");
  EXPECT_EQ(tag("s3"), "foo/zod/s3");
  std::thread([&] { EXPECT_EQ(tag("s4"), "s4"); }).join();
  foo.reset();
  EXPECT_EQ(tag("s5"), "zod/s5");
  EXPECT_THAT([&] { tag(""); }, fails_with("the name is empty"));
  EXPECT_THAT([&] { tag("\xff"); }, fails_with("the tag is not UTF-8"));
}

TEST(TensorSummary, KeepsAnyValue) {
  Lines encodings;
  for (const DType dtype : kAllDTypes) {
    const Tensor cube = transpose(reshape(arange(125), {5, 5, 5})).astype(dtype);
    for (const Tensor& x : {cube, scalar(10, dtype), zeros({0, 2}, dtype)}) {
      EXPECT_THAT(summary::parse(tensor_summary("x", x)).tensor, AllClose(x, 0, 0));
    }
    encodings.push_back(hex(tensor_summary("x", ones({}, dtype)).item().substr(7, 2)));
  }
  EXPECT_THAT(encodings,
              ElementsAre("080a", "0804", "0806", "0803", "0809", "0813", "080e", "0801", "0802"));
  // The tag, then the dtype, one axis of 3 and the bytes, then empty metadata.
  EXPECT_EQ(hex(tensor_summary("b", tensor({true, false, true})).item()),
            "0a14"
            "0a0162"
            "420d"
            "080a"
            "120412020803"
            "2203010001"
            "4a00");

  const std::string bytes("a\0\xff", 3);
  const summary::Value one = summary::parse(tensor_summary("s", bytes));
  EXPECT_FALSE(one.tensor.defined());
  EXPECT_EQ(one.strings.ndim(), 0);
  EXPECT_EQ(one.strings.item(), bytes);
  const StringTensor matrix = transpose(strings({{"a", "", "ccc"}, {"d", "ee", "f"}}));
  const StringTensor back = summary::parse(tensor_summary("m", matrix)).strings;
  EXPECT_EQ(back.shape(), Shape({3, 2}));
  EXPECT_THAT(back.to_vector(), ElementsAre("a", "d", "", "ee", "ccc", "f"));
}

TEST(TensorSummary, LetsExplicitTextsReplaceTheMetadatas) {
  const auto texts = [](const summary::Options& options) {
    const summary::Metadata found = summary::parse(tensor_summary("x", 1, options)).metadata;
    return found.display_name + "|" + found.description + "|" + found.plugin_name + "|" +
           found.plugin_content;
  };
  const summary::Metadata given{"name", "about", "plugin", "content"};
  EXPECT_EQ(texts({}), "|||");
  EXPECT_EQ(texts({.display_name = "mine", .description = "too"}), "mine|too||");
  EXPECT_EQ(texts({.metadata = given}), "name|about|plugin|content");
  EXPECT_EQ(texts({.display_name = "mine", .metadata = given}), "mine|about|plugin|content");
  EXPECT_EQ(texts({.description = "", .metadata = given}), "name||plugin|content");
}

TEST(TensorSummary, RefusesToParseOtherBytes) {
  std::string bytes = tensor_summary("b", tensor({true, false, true})).item();
  const auto parse = [&] { summary::parse(bytes); };
  bytes[17] = 2;
  EXPECT_THAT(parse, fails_with("a bool is neither 0 nor 1"));
  bytes[14] = 4;
  EXPECT_THAT(parse, fails_with("its elements do not fit its shape"));
  bytes[8] = 8;
  EXPECT_THAT(parse, fails_with("no tensor of a known dtype"));
  bytes.pop_back();
  EXPECT_THAT(parse, fails_with("not a protocol buffer"));
  bytes.clear();
  EXPECT_THAT(parse, fails_with("it holds 0 values"));
}

TEST(EventFile, HasTensorBoardsChecksumsAndFirstRecord) {
  EXPECT_EQ(summary::masked_crc("123456789"), 0xC78AB0E5);
  std::string bytes;
  summary::append_record(bytes, summary::Encoder().first_event(1.0));
  EXPECT_EQ(hex(bytes),
            "1800000000000000a37f4b2209000000000000f03f1a0d627261696e2e4576656e743a3286bf577a");
  std::string_view cut = std::string_view(bytes).substr(0, bytes.size() - 1);
  EXPECT_FALSE(summary::take_record(cut));
  bytes[20] ^= 1;
  std::string_view damaged = bytes;
  EXPECT_THAT([&] { summary::take_record(damaged); }, fails_with("checksum is wrong"));
}

TEST_F(Summaries, FitTheirDashboards) {
  const Writer writer(logs());
  EXPECT_THAT(writer.path(),
              ContainsRegex("/run/events.out.tfevents.[0-9]+\\..+\\.[0-9]+\\.[0-9]+$"));
  writer.scalar("s", tensor({int64_t{3}}), tensor({1}));
  writer.histogram("h", f32({0, 1, 2, NAN, 4, INFINITY}), 2, 2);
  writer.histogram("same", f32({7, 7}), 3, 2);
  writer.histogram("none", f32({}), 4, 1);
  writer.text("t", "*hello*", -5);
  writer.tensor("raw", 0.1, int64_t{1} << 40);
  EXPECT_THAT(
      flushed(writer),
      ElementsAre("1 s 3.0", "2 h [[0. 2. 2.]\n [2. 4. 2.]]", "3 same [[7. 7. 0.]\n [7. 7. 2.]]",
                  "4 none [[0. 0. 0.]]", "-5 t \"*hello*\"", "1099511627776 raw 0.1"));
  const auto events = summary::read_events(writer.path());
  EXPECT_EQ(events[0].value.tensor.dtype(), float32);
  EXPECT_EQ(events[0].value.metadata.plugin_name, "scalars");
  EXPECT_EQ(events[0].value.metadata.data_class, summary::DataClass::kScalar);
  EXPECT_EQ(events[1].value.metadata.plugin_name, "histograms");
  EXPECT_EQ(events[4].value.metadata.plugin_name, "text");

  EXPECT_THAT([&] { writer.scalar("s", ones({2}), 0); }, fails_with("exactly one element"));
  EXPECT_THAT([&] { writer.scalar("s", 1, 0.5); }, fails_with("the step is not an integer"));
  EXPECT_THAT([&] { writer.histogram("h", ones({2}), 0, 0); }, fails_with("buckets, not 0"));
  EXPECT_THAT([&] { writer.write("text", 0); }, fails_with("cannot parse the summary"));
}

Tensor halve(const Writer& writer, const std::string& name, Tensor x) {
  const NameScope scope("halve");
  for (int step = 0; max(x) > 1; ++step) {
    x /= 2;
    writer.scalar(name, max(x), step);
    if (min(x) > 1) continue;
    const NameScope inner("small");
    writer.histogram("x", x, step, 1, {.description = "What is left"});
    writer.text("trip", "number " + to_strings(scalar(step)), scalar(step) * 10);
    writer.write(tensor_summary("large", x[x > 1]), step);
    writer.tensor("half", step * 0.5, step);
    writer.flush();
  }
  writer.scalar("done", 1, 0);
  return x;
}

TEST_F(Summaries, AreTheSameFromOneGraph) {
  const auto fast = to_static(halve);
  const Writer eager(logs());
  const Writer compiled(logs());
  halve(eager, "max", f32({3, 4, 4}));
  EXPECT_THAT(flushed(eager),
              ElementsAre("0 halve/max 2.0", "1 halve/max 1.0",
                          "1 halve/small/x [[0.75 1.   3.  ]]", "10 halve/small/trip \"number 1\"",
                          "1 halve/small/large []", "1 halve/small/half 0.5", "0 halve/done 1.0"));
  fast(compiled, "max", f32({3, 4, 4}));
  // Each call has its own tags, although they share a program.
  for (const char* name : {"a", "b", "b", "b"}) {
    const NameScope scope(name);
    halve(eager, name, f32({1, 9, 40}));
    to_static(halve)(compiled, name, f32({1, 9, 40}));
    halve(eager, name, f32({5, 0, 1}));
    fast(compiled, name, f32({5, 0, 1}));
  }
  EXPECT_EQ(flushed(compiled), flushed(eager));
  EXPECT_EQ(fast.stats().graphs, 1);
  EXPECT_EQ(fast.stats().while_ops, 1);
  EXPECT_EQ(fast.stats().compiles, 1);
}

TEST_F(Summaries, OutliveAWriterInTheFunction) {
  const auto fast = to_static([](const std::string& folder, const Tensor& x) {
    std::string paths[2];
    {
      Writer first(folder);
      paths[0] = first.path();
      const Writer moved = std::move(first);
      for (int i = 0; x > i; ++i) moved.scalar("i", i, i);
    }
    return paths[0];
  });
  EXPECT_THAT(lines_in(fast(logs(), f32({2}))), ElementsAre("0 i 0.0", "1 i 1.0"));
  EXPECT_EQ(fast.stats().graphs, 1);
}

TEST_F(Summaries, RefuseWhatAGraphCannotDecide) {
  Writer writer(logs());
  const Writer other(logs());
  std::unique_ptr<NameScope> scope;
  const auto fast = to_static([&](int slip, const Tensor& x) {
    if (x > 0) {
      if (slip == 0) Writer("unused").flush();
      if (slip == 1) writer = other;
      if (slip == 2) scope = std::make_unique<NameScope>("heap");
      if (slip == 3) writer.scalar(std::to_string(x.item<int>()), x, 0);
      try {
        if (slip == 4) writer.scalar("x", x, 0);
      } catch (const Error&) {
        return;
      }
    }
  });
  for (int slip = 0; slip < 5; ++slip) {
    EXPECT_THAT([&] { fast(slip, f32({1})); },
                fails_with<ConversionError>("summaries_test.cc:[0-9]+: .* needs the host"));
  }
  EXPECT_THAT(flushed(writer), ElementsAre());
}

TEST_F(Summaries, FollowTheCallersScopeWhenFrozen) {
  std::optional<Writer> writer(logs());
  const std::string path = writer->path();
  const auto frozen = [&] {
    const NameScope scope("old");
    return to_static([&](const Tensor& x) {
             const NameScope inner("inner");
             writer->scalar("x", x, 0);
           })
        .freeze(f32({1}));
  }();
  frozen(f32({2}));
  const NameScope scope("new");
  frozen(f32({3}));
  writer.reset();
  EXPECT_THAT(lines_in(path),
              ElementsAre("0 old/inner/x 1.0", "0 inner/x 2.0", "0 new/inner/x 3.0"));
  EXPECT_THAT([&] { frozen(f32({4})); }, fails_with("a frozen function has outlived its Writer"));
}

Tensor count_to(const Writer& writer, const Tensor& end) {
  Tensor step = zeros({}, int64);
  for (; step < end; step += 1) writer.scalar("step", step, step);
  return step;
}

TEST_F(Summaries, MayComeFromManyThreads) {
  constexpr int64_t kTrips = 3000;
  const Writer writer(logs());
  const auto fast = to_static(count_to);
  const auto count = [&](const char* name) {
    const NameScope scope(name);
    fast(writer, scalar(kTrips));
  };
  std::thread other(count, "a");
  count("b");
  other.join();
  writer.flush();
  std::array<int64_t, 2> next{};
  for (const summary::Event& event : summary::read_events(writer.path())) {
    ASSERT_EQ(event.step, next.at(event.value.tag[0] - 'a')++);
  }
  EXPECT_THAT(next, ElementsAre(kTrips, kTrips));
}

TEST_F(Summaries, ReachTheFileUnasked) {
  const Writer writer(logs());
  writer.scalar("x", 1, 0);
  while (lines_in(writer.path()).empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  EXPECT_THAT(lines_in(writer.path()), ElementsAre("0 x 1.0"));
}

/// As a full disk would, it cuts a write short and fails the next.
void limit_files(rlim_t bytes) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(bytes, limit.rlim_max);
  setrlimit(RLIMIT_FSIZE, &limit);
}

TEST_F(Summaries, ThrowWhenAWriteFailsAndResumeAfterIt) {
  const Writer writer(logs());
  const auto fast = to_static(count_to);
  fast(writer, scalar(int64_t{0}));
  limit_files(1000);
  const std::string output = printed_by([&] { fast(writer, scalar(INT64_MAX)); });
  EXPECT_THAT([&] { writer.scalar("x", 1, 0); }, fails_with("cannot write .*: File too large"));
  EXPECT_THAT([&] { writer.flush(); }, fails_with("File too large"));
  limit_files(RLIM_INFINITY);
  EXPECT_THAT(output, ContainsRegex("summaries_test.cc:[0-9]+: cannot write .*: File too large"));
  const size_t before = lines_in(writer.path()).size();
  const Lines all = flushed(writer);
  EXPECT_GT(all.size(), before);
  EXPECT_THAT(all.back(), testing::StartsWith(std::to_string(all.size() - 1) + " step"));
}

TEST_F(Summaries, ReportWhatADestructorCannotWrite) {
  testing::internal::CaptureStderr();
  {
    const Writer writer(logs());
    limit_files(1000);
    writer.tensor("x", zeros({1000}), 0);
  }
  limit_files(RLIM_INFINITY);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              ContainsRegex("dy2st: events are lost: cannot write .*: File too large"));
}

TEST_F(Summaries, ThrowWithoutPermission) {
  const auto write_as_a_user = [&] {
    constexpr uid_t kNobody = 65534;
    std::filesystem::permissions(folder(), std::filesystem::perms(0555));
    if (geteuid() == 0 && setuid(kNobody) != 0) _exit(1);
    for (const std::string& place : {logs(), folder().string()}) {
      try {
        const Writer writer(place);
      } catch (const Error& error) {
        std::cerr << error.what() << '\n';
      }
    }
    _exit(0);
  };
  EXPECT_EXIT(
      write_as_a_user(), testing::ExitedWithCode(0),
      "cannot create the folder .*: Permission denied\ncannot create .*: Permission denied");
}

TEST_F(Summaries, CanBeReadWhileALoopRunsAndAfterItIsKilled) {
  const std::filesystem::path run = folder() / "killed";
  const auto loop_until_watched = [&] {
    const Writer writer(run);
    writer.scalar("step", -1, -1);
    writer.flush();
    std::thread([&] {
      while (summary::read_events(writer.path()).size() < 10) std::this_thread::yield();
      raise(SIGKILL);
    }).detach();
    to_static(count_to)(writer, scalar(INT64_MAX));
  };
  EXPECT_EXIT(loop_until_watched(), testing::KilledBySignal(SIGKILL), "");
  const auto events = summary::read_events(std::filesystem::directory_iterator(run)->path());
  ASSERT_GE(events.size(), 10);
  EXPECT_EQ(events.back().step, std::ssize(events) - 2);
}

TEST_F(Summaries, AreNeitherLostByExitNorDoubledByFork) {
  const std::filesystem::path run = folder() / "exits";
  const auto forks_and_exits = [&] {
    const Writer writer(run);
    writer.scalar("once", 1, 1);
    const auto on_all_threads = [] { return sum(arange(1 << 22) * 2); };
    on_all_threads();
    if (const pid_t child = fork(); child != 0) waitpid(child, nullptr, 0);
    on_all_threads();
    try {
      writer.scalar("parent's", 2, 2);
    } catch (const Error& error) {
      std::cerr << error.what();
    }
    std::exit(3);
  };
  EXPECT_EXIT(forks_and_exits(), testing::ExitedWithCode(3),
              "a forked process needs its own writer");
  EXPECT_EQ(summary::read_events(std::filesystem::directory_iterator(run)->path()).size(), 2);

  const auto terminates = [&] {
    const Writer writer(folder() / "terminates");
    writer.scalar("last", 1, 1);
    std::terminate();
  };
  EXPECT_DEATH(terminates(), "");
  EXPECT_EQ(
      summary::read_events(std::filesystem::directory_iterator(folder() / "terminates")->path())
          .size(),
      1);
}

void report(const Tensor& x) {
  print();
  for (uint64_t i = 0; sum(x) > i; ++i) {
    const auto letter = static_cast<char>('a' + i);
    const Tensor rest = x[Slice(i)];
    print("trip", i, letter, ':', i - 1, i * 0.1F, i > 0, static_cast<int8_t>(-i), x.dtype(), rest,
          rest.shape(), RaggedTensor::from_row_lengths(rest, ones_like(rest).astype(int64)));
    if (i == 1) print(strings("a b"), strings({"c"}), split(strings({"d e"})), std::string("f"));
  }
}

TEST(Print, WritesTheSameFromOneGraph) {
  const auto fast = to_static(report);
  const std::string eager = printed_by([] { report(f32({0.5, 1})); });
  EXPECT_EQ(eager,
            "\ntrip 0 a : 18446744073709551615 0.0 False 0 float32 [0.5 1. ] [2] [[0.5], [1.0]]\n"
            "trip 1 b : 0 0.1 True -1 float32 [1.] [1] [[1.0]]\n"
            "a b [\"c\"] [[\"d\", \"e\"]] f\n");
  EXPECT_EQ(printed_by([&] { fast(f32({0.5, 1})); }), eager);
  EXPECT_EQ(fast.stats().graphs, 1);
  EXPECT_EQ(fast.stats().while_ops, 1);
}

Tensor noisy(const Tensor& x, const Tensor& index) {
  print("a");
  for (int i = 0; x[0] > i; ++i) print(i, x[index]);
  return x;
}

TEST(Print, RunsOnceInEachCallAlsoBeforeAnError) {
  const auto fast = to_static(noisy);
  for (int call = 0; call < 4; ++call) {
    EXPECT_EQ(printed_by([&] { fast(f32({2}), scalar(0)); }), "a\n0 2.0\n1 2.0\n");
  }
  EXPECT_THAT(printed_by([&] { fast(f32({2}), scalar(1)); }),
              ContainsRegex("^a\n[^\n]*out of range[^\n]*$"));

  // After a failure, the graph that computes `stored` runs again.
  Tensor stored;
  const auto storing = to_static([&](const Tensor& x, const Tensor& index) {
    stored = x + 1;
    for (int i = 0; x[0] > i; ++i) {
      print(i);
      stored = x[index];
    }
  });
  EXPECT_THAT(printed_by([&] { storing(f32({2}), scalar(1)); }),
              ContainsRegex("^0\n[^\n]*out of range[^\n]*$"));
}

TEST(Print, KeepsItsPlaceAmongOtherOutput) {
  const auto inner = [](const Tensor& x) {
    if (x > 0) print("inner");
    return 3;
  };
  const auto fast = to_static([&](const Tensor& x) {
    print(1);
    std::cout << "2 " << inner(x) << '\n';
    print(4);
    std::puts("5");
    print(6);
    throw Error("7");
  });
  EXPECT_EQ(printed_by([&] { fast(f32({1})); }), "1\n2 inner\n3\n4\n5\n6\n7");
}

namespace own {
using dy2st::print;
char print(const std::string& /*text*/) { return 's'; }
char print(const char* /*label*/, double /*number*/) { return 'd'; }
char print(const RaggedTensor& /*rows*/) { return 'r'; }
}  // namespace own

TEST(Print, YieldsToAProgramsOwn) {
  EXPECT_EQ(own::print("text"), 's');
  EXPECT_EQ(own::print("label", 1), 'd');
  EXPECT_EQ(own::print(ones({1})), 'r');
  EXPECT_EQ(printed_by([] { own::print(1, 2); }), "1 2\n");
}

}  // namespace
