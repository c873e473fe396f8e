#include "compiler/passes/join_exchanges.h"

#include <set>

namespace jit::passes {

using namespace ir;

void join_exchanges(Program& program) {
  std::vector<Exchange*> run;
  std::set<BufferId> touched;
  std::set<BufferId> written;
  const auto end_run = [&] {
    if (run.size() > 1)
      run.back()->buffers.insert(run.back()->buffers.end(), touched.begin(), touched.end());
    run.clear();
    touched.clear();
    written.clear();
  };
  for (Step& step : program.steps) {
    auto* exchange = std::get_if<Exchange>(&step);
    if (exchange == nullptr) {
      end_run();
      continue;
    }
    const BufferId from = exchange->buffers[0];
    const BufferId to = exchange->buffers[1];
    if (!run.empty() && (run.back()->collective.group != exchange->collective.group ||
                         written.contains(from) || touched.contains(to)))
      end_run();
    if (!run.empty()) run.back()->is_joined = true;
    run.push_back(exchange);
    touched.insert({from, to});
    written.insert(to);
  }
  end_run();
}

}  // namespace jit::passes
