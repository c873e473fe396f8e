// Hunts for miscompilations: docs/reliability.md says how.
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <fmt/ranges.h>
#include <CLI/CLI.hpp>

#include "compiler/primitives/primitive.h"
#include "tests/hunt/rules.h"
#include "tests/hunt/shared.h"
#include "tests/hunt/trial.h"

namespace tests::hunt {
namespace {

struct Options {
  std::int64_t first = 0;
  std::int64_t count = 1'000;
  int jobs = 1;
  int most_failures = 10;
  bool has_gpu = false;
  bool keeps_whole = false;
  bool needs_coverage = false;
  std::string only_way;
  std::string folder;
  std::string corpus;
  std::vector<std::string> replays;
};

/// What all the jobs have done.
struct Progress {
  std::atomic<std::int64_t> taken;
  std::atomic<std::int64_t> programs;
  std::atomic<std::int64_t> failures;
  std::atomic<std::int64_t> arrays;
  std::atomic<double> bounded;
  std::array<std::atomic<std::int64_t>, 16> by_way;
  std::array<std::atomic<bool>, ir::op_count> ops;
  std::array<std::atomic<bool>, static_cast<int>(complex128) + 1> dtypes;
};

struct Transform {
  std::string_view name;
  Program (*apply)(const Program& program, int variant);
};

class Hunter {
 public:
  Hunter(const Options& options, Progress& progress) : options_(options), progress_(progress) {}

  void work() {
    for (std::int64_t i = 0; (i = progress_.taken++) < options_.count;) {
      if (progress_.failures >= options_.most_failures) break;
      seed_ = options_.first + i;
      hunt();
      ++progress_.programs;
    }
    progress_.arrays += tally().arrays;
    progress_.bounded += tally().bounded;
  }

 private:
  void hunt() {
    Random random(seed_);
    Program program = generate(random);
    const auto variant = [&] { return static_cast<int>(random.below(1'000'000)); };
    for (int depth = random.pick<int>({0, 0, 0, 1, 1, 1, 2, 2, 3}); depth > 0; --depth) {
      constexpr std::int64_t longest = 150;
      if (program.length() > (program.is_small() ? longest : longest / 6)) break;
      const auto transform = random.pick<Transform>(
          {{"jvp", under_jvp}, {"grad", under_grad}, {"grad", under_grad}, {"vmap", under_vmap}});
      // Under vmap, a shape cannot depend on an element's values.
      if (transform.name == "vmap" && ir::has_op(program.graph, Op::measure)) continue;
      const Trial rule{program, &way_named(transform.name), variant()};
      if (program.is_small() && !passes(rule)) return;
      program = transform.apply(program, rule.variant);
    }
    ir::for_each_node(program.graph, [&](const ir::Node& node) {
      progress_.ops[static_cast<int>(node.op)] = true;
      if (ir::has_value(node.op)) progress_.dtypes[static_cast<int>(node.type.element)] = true;
    });

    std::vector<std::string_view> names = {"fenced",   "fenced", "fenced",
                                           "fenced",   "fenced", "function",
                                           "function", "eager",  "ahead-of-time"};
    if (options_.has_gpu && program.is_small()) names.insert(names.end(), {"gpu", "gpu-function"});
    const std::string_view drawn = random.pick(names);
    const Trial run{program, &way_named(options_.only_way.empty() ? drawn : options_.only_way),
                    variant(), random.pick<int>({1, 2, 3, 8})};
    if (passes({program, &way_named("text")})) passes(run);
  }

  bool passes(const Trial& trial) {
    ++progress_.by_way[trial.way - ways().data()];
    const Verdict verdict = trial.run();
    if (verdict) return true;
    ++progress_.failures;
    const Tally before = tally();
    const Trial small = options_.keeps_whole ? trial : shrunk(trial, verdict);
    fmt::print("Seed {} fails, {}: {}\n{}\n", seed_, trial.way->name, small.run().problem,
               options_.keeps_whole ? "" : small.text());
    std::fflush(stdout);
    tally() = before;
    if (!options_.folder.empty())
      std::ofstream(std::filesystem::path(options_.folder) / fmt::format("seed_{}.jit", seed_))
          << small.text();
    return false;
  }

  const Options& options_;
  Progress& progress_;
  std::int64_t seed_ = 0;
};

/// Whether the programs had every primitive and dtype, and the interpreter bounded most results.
bool is_thorough(const Progress& progress) {
  constexpr double least_bounded = 0.8;
  std::vector<std::string> missing;
  for (int i = 0; i < ir::op_count; ++i) {
    const auto op = static_cast<Op>(i);
    // The compiler and the way of functions make these.
    const bool comes_later = op == Op::library || op == Op::assign || op == Op::deliver;
    if (!progress.ops[i] && !comes_later) missing.emplace_back(jit::primitives::primitive(op).name);
  }
  for (std::size_t i = 0; i < progress.dtypes.size(); ++i) {
    if (!progress.dtypes[i]) missing.push_back(fmt::format("{}", static_cast<dtype>(i)));
  }
  const double bounded = progress.bounded / static_cast<double>(progress.arrays);
  fmt::print("The interpreter bounded {:.1f}% of the results.\n", 100 * bounded);
  if (!missing.empty()) fmt::print("No program had {}.\n", fmt::join(missing, ", "));
  return missing.empty() && bounded >= least_bounded;
}

bool hunt(const Options& options) {
  if (!options.folder.empty()) std::filesystem::create_directories(options.folder);
  const Shared<Progress> progress;
  for (int job = 0; job < options.jobs; ++job) {
    if (fork() != 0) continue;
    Hunter(options, *progress).work();
    _exit(0);
  }
  bool all_ended_well = true;
  for (int status = 0; wait(&status) > 0;) all_ended_well &= status == 0;

  fmt::print("{} programs, {} failures. Checks:", progress->programs.load(),
             progress->failures.load());
  for (std::size_t i = 0; i < ways().size(); ++i)
    fmt::print(" {} {}", ways()[i].name, progress->by_way[i].load());
  fmt::print(".\n");
  return (is_thorough(*progress) || !options.needs_coverage) && all_ended_well &&
         progress->programs == options.count && progress->failures == 0;
}

bool write_corpus(const Options& options) {
  std::filesystem::create_directories(options.corpus);
  for (std::int64_t seed = options.first; seed < options.first + options.count; ++seed) {
    Random random(seed);
    std::ofstream file(std::filesystem::path(options.corpus) / fmt::format("seed_{}.jit", seed));
    if (!(file << Trial{generate(random), &way_named("fenced")}.text())) return false;
  }
  return true;
}

bool replay(const Options& options) {
  bool all_pass = true;
  for (const std::string& path : options.replays) {
    std::stringstream text;
    text << std::ifstream(path).rdbuf();
    Trial trial = Trial::from_text(text.str());
    if (!options.only_way.empty()) trial.way = &way_named(options.only_way);
    if (trial.way->is_on_gpu && !options.has_gpu) trial.way = &way_named("fenced");
    const Verdict verdict = trial.run();
    fmt::print("{}: {}\n", path, verdict ? "passes" : verdict.problem);
    std::fflush(stdout);
    all_pass &= static_cast<bool>(verdict);
  }
  return all_pass;
}

}  // namespace
}  // namespace tests::hunt

int main(int argc, char** argv) try {
  tests::hunt::Options options;
  CLI::App app("Checks random programs against the reference interpreter.");
  app.option_defaults()->take_last();
  app.add_option("--first", options.first, "the first seed");
  app.add_option("--count", options.count, "how many programs");
  app.add_option("--jobs", options.jobs, "how many at a time")->check(CLI::PositiveNumber);
  app.add_option("--failures", options.most_failures, "stop after so many");
  app.add_option("--way", options.only_way, "run every program in this way");
  app.add_option("--keep", options.folder, "a folder for the failures");
  app.add_option("--write", options.corpus, "a folder for the programs, which then do not run");
  app.add_option("--replay", options.replays, "failures to run again")
      ->check(CLI::ExistingFile)
      ->take_all();
  app.add_flag("--gpu", options.has_gpu, "use the GPU too");
  app.add_flag("--whole", options.keeps_whole, "do not shrink the failures");
  app.add_flag("--cover", options.needs_coverage, "fail unless every primitive and dtype is met");
  CLI11_PARSE(app, argc, argv);
  if (!options.corpus.empty()) return tests::hunt::write_corpus(options) ? 0 : 1;
  return (options.replays.empty() ? tests::hunt::hunt(options) : tests::hunt::replay(options)) ? 0
                                                                                               : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
