#include "frontend/compile_log.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/ranges.h>

#include "compiler/ir/verifier.h"

namespace jit::frontend {
namespace {

constexpr int compilations_before_warning = 10;

bool logs_compiles() {
  static const bool is_on = [] {
    const char* given = std::getenv("JIT_LOG");
    const std::string_view topic = given != nullptr ? given : "";
    if (!topic.empty() && topic != "compiles")
      throw error(
          fmt::format("JIT_LOG: there is no log {:?}; set it to compiles, or unset it", topic));
    return !topic.empty();
  }();
  return is_on;
}

void say(const Site& site, std::string_view text) {
  std::fputs(fmt::format("arrayjit: {}\n", site.message(text)).c_str(), stderr);
}

std::string name_of(std::size_t argument, const std::string& path) {
  return fmt::format("argument {}{}{}", argument, path.empty() ? "" : ".", path);
}

}  // namespace

CompileLog::CompileLog(const Site& site, std::string_view cause)
    : site_(site), cause_(logs_compiles() ? cause : "") {}

CompileLog::CompileLog(const Site& site, const ir::Graph& graph)
    : CompileLog(site, logs_compiles() ? "it is the first of its kind on " +
                                             ir::list_text(graph.types(graph.parameters))
                                       : "") {}

// NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory
CompileLog::~CompileLog() {
  if (cause_.empty() || counters().compilations == compilations_) return;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
  say(site_, fmt::format("compiled in {:.1f} ms, because {}", time.count(), cause_));
}

std::string leaf_name(const detail::flat_call& call, std::size_t leaf) {
  const std::size_t argument = std::ranges::upper_bound(call.ends, leaf) - call.ends.begin();
  const std::size_t first = argument > 0 ? call.ends[argument - 1] : 0;
  return name_of(argument, call.notes()[argument].paths[leaf - first]);
}

History::Change History::change_between(const Call& before, const Call& now) {
  if (before.arguments.size() != now.arguments.size())
    return {"the number of arguments changed", "call it in fewer ways"};
  std::size_t leaf = 0;
  for (std::size_t i = 0; i < now.arguments.size(); ++i) {
    const auto& [paths, rest, text] = now.arguments[i];
    if (paths != before.arguments[i].paths) {
      return {fmt::format("the structure of argument {} changed", i),
              "stack its arrays into one, and name that size in a jit::signature"};
    }
    if (rest != before.arguments[i].rest) {
      return {text.empty() ? fmt::format("a value in argument {} that is not an array changed", i)
                           : fmt::format("argument {} changed from {} to {}", i,
                                         before.arguments[i].text, text),
              "make what changes a jit::array, so that it is traced"};
    }
    for (const std::string& path : paths) {
      const auto shown = [leaf](const Call& call) {
        return (call.weak[leaf] ? "a weak " : "") + to_string(call.types[leaf]);
      };
      if (shown(before) != shown(now)) {
        return {
            fmt::format("{} changed from {} to {}", name_of(i, path), shown(before), shown(now)),
            before.types[leaf].element == now.types[leaf].element
                ? "name the sizes that change in a jit::signature"
                : "convert it to one dtype first"};
      }
      ++leaf;
    }
  }
  if (before.settings != now.settings)
    return {"the device or a setting changed", "call it under fewer settings"};
  return {"its code had been evicted, or an argument's type changed", "call it in fewer ways"};
}

std::string History::note(const detail::flat_call& call, const std::vector<ir::Type>& types,
                          const ir::Mask& weak, const Site& site) {
  Call now{call.notes(), types, weak, settings.word()};
  const std::scoped_lock lock(mutex_);
  const Change change = last_ ? change_between(*last_, now)
                              : Change{"this is its first call, on " + ir::list_text(types), ""};
  last_ = std::move(now);
  if (++count_ == compilations_before_warning) {
    say(site, fmt::format("warning: it has been traced and compiled {} times, lately because {}; "
                          "{}. JIT_LOG=compiles lists every cause",
                          count_, change.cause, change.cure));
  }
  return change.cause;
}

}  // namespace jit::frontend
