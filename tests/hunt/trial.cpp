#include "tests/hunt/trial.h"

#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include <fmt/ranges.h>

#include "compiler/ir/text.h"
#include "tests/hunt/rules.h"
#include "tests/hunt/shared.h"
#include "tests/hunt/ways.h"
#include "tests/support/text.h"

namespace tests::hunt {
namespace {

constexpr unsigned most_seconds = 120;

Verdict check_text(const Program& program, int /*variant*/) {
  return survives_as_text(program.graph);
}

Verdict outcome_of(const Trial& trial) try {
  return trial.way->check(trial.program, trial.variant);
} catch (const Undecided&) {
  return {};
} catch (const FailedCheck&) {  // of the interpreter, in a check of a rule
  return {};
} catch (const std::exception& error) {
  return {error.what()};
}

}  // namespace

const std::vector<Way>& ways() {
  static const std::vector<Way> all = {
      {"text", check_text},        {"jvp", check_jvp},
      {"grad", check_grad},        {"vmap", check_vmap},
      {"fenced", check_fenced},    {"function", check_function},
      {"eager", check_eager},      {"ahead-of-time", check_ahead_of_time},
      {"gpu", check_fenced, true}, {"gpu-function", check_function, true}};
  return all;
}

const Way& way_named(std::string_view name) {
  const auto way = std::ranges::find(ways(), name, &Way::name);
  if (way == ways().end()) throw std::invalid_argument(fmt::format("no way is named '{}'", name));
  return *way;
}

Verdict Trial::run() const {
  struct Report {
    std::array<char, 4000> problem;
    Tally tally;
  };
  const Shared<Report> report;
  const pid_t child = fork();
  if (child < 0) throw std::runtime_error("there is no room for another process");
  if (child == 0) {
    alarm(most_seconds);
    setenv("JIT_NUM_THREADS", std::to_string(threads).c_str(), 1);
    setenv("ARRAYJIT_TEST_DEVICE", way->is_on_gpu ? "cuda" : "cpu", 1);
    // Only the code of eager operations is ever met again.
    if (way->check != check_eager) setenv("JIT_CACHE_DIR", "", 1);
    outcome_of(*this).problem.copy(report->problem.data(), report->problem.size() - 1);
    report->tally = tally();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return {strsignal(WTERMSIG(status))};
  if (status != 0) return {"it ended the process"};
  tally() = report->tally;
  return {report->problem.data()};
}

std::string Trial::text() const {
  return fmt::format("# way {} variant {} threads {} sizes {}\n{}", way->name, variant, threads,
                     fmt::join(program.sizes, " "), to_text(program.graph, ir::Locations::omit));
}

Trial Trial::from_text(const std::string& text) {
  Trial trial{{graph_of(text), {}}, nullptr};
  std::istringstream words(text.substr(text.find("# way")));
  std::string label;
  std::string name;
  words >> label >> label >> name >> label >> trial.variant >> label >> trial.threads >> label;
  for (std::int64_t size = 0; words >> size;) trial.program.sizes.push_back(size);
  trial.way = &way_named(name);
  return trial;
}

}  // namespace tests::hunt
