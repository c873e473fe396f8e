#include "frontend/hidden_key.h"

#include <mutex>
#include <random>

#include <jit/random.h>

#include "frontend/composite.h"
#include "frontend/trace.h"

namespace jit::frontend {
namespace {

constinit std::mutex mutex;
constinit std::optional<std::int64_t> seed;  // until one is given, the system's entropy decides
constinit std::uint64_t draws = 0;

std::pair<std::int64_t, std::uint64_t> count_draw() {
  const std::scoped_lock lock(mutex);
  if (!seed) {
    std::random_device entropy;
    seed = std::uniform_int_distribution<std::int64_t>()(entropy);
  }
  return {*seed, draws++};
}

}  // namespace

array next_hidden_key(const Site& site) {
  const Composite composite(site);
  if (Trace* trace = Trace::current()) {
    const auto [key, draw] = trace->count_draw(site);
    return random::fold_in(key, draw);
  }
  const auto [first, draw] = count_draw();
  const device_scope on_host(cpu());
  const array key = random::key(first);
  // `fold_in` takes 32 bits at a time.
  return random::fold_in(draw >> 32 == 0 ? key : random::fold_in(key, draw >> 32), draw);
}

void seed_hidden_key(std::int64_t value, const Site& site) {
  if (Trace::current() != nullptr) {
    site.fail<trace_error>(
        "inside a traced function it would act only once; seed before the call, or pass a "
        "random::key");
  }
  const std::scoped_lock lock(mutex);
  seed = value;
  draws = 0;
}

}  // namespace jit::frontend
