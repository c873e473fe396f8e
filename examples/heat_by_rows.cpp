// Heat spreads in a plate whose rows the ranks divide among them, and whose edges are kept cold.
// The end state and a gradient through all the steps are checked against the undivided plate.
//
// usage: mpirun -n RANKS heat_by_rows
#include <cstdlib>

#include <jit/distributed.h>
#include <jit/jit.h>

namespace {

using jit::array;
using jit::slice;
namespace distributed = jit::distributed;

constexpr int rows = 101, columns = 64, steps = 200;

array evolved(const array& start, const array& diffusivity, const distributed::group& world) {
  const auto step = [&](const array& /*i*/, const array& u) {
    const auto [above, below] = exchange_halos(u(slice(1)), u(slice(-1, jit::none)), world);
    const array wide = jit::pad(jit::concatenate({above, u, below}), {{0, 0}, {1, 1}});
    const slice inner(1, -1), before(-2), after(2, jit::none);
    return u + diffusivity * (wide(before, inner) + wide(after, inner) + wide(inner, before) +
                              wide(inner, after) - 4 * u);
  };
  return jit::fori_loop(0, steps, step, start);
}

struct Outcome {
  array state, energy, by_start, by_diffusivity;
};
JIT_TREE(Outcome, state, energy, by_start, by_diffusivity);

/// Each rank differentiates its own share of the energy. The halos carry the rest.
Outcome simulate(const array& start, const array& diffusivity, const distributed::group& world) {
  const auto energy = [&](const array& u, const array& k) {
    const array state = evolved(u, k, world);
    return std::pair(jit::sum(state * state), state);
  };
  const auto [value, slopes] = jit::value_and_grad<0, 1>(energy)(start, diffusivity);
  return {value.second, all_sum(value.first, world), std::get<0>(slopes),
          all_sum(std::get<1>(slopes), world)};
}

}  // namespace

int main() {
  const distributed::group world = distributed::init();
  const slice own(rows * world.rank() / world.size(), rows * (world.rank() + 1) / world.size());
  const array start = jit::random::uniform(jit::random::key(0), {rows, columns});
  const jit::function run(simulate);
  const Outcome divided = run(start(own), 0.2, world);
  const Outcome whole = run(start, 0.2, distributed::group());

  const auto error = [](const array& a, const array& b) {
    return jit::max(jit::abs(a - b)) / jit::max(jit::abs(b));
  };
  const array errors = all_max(
      jit::stack({error(divided.state, whole.state(own)), error(divided.energy, whole.energy),
                  error(divided.by_start, whole.by_start(own)),
                  error(divided.by_diffusivity, whole.by_diffusivity)}),
      world);
  if (world.rank() == 0)
    fmt::print("on {} ranks the state, the energy and its two gradients differ by {}\n",
               world.size(), errors);
  return jit::all(errors < 1e-13) ? EXIT_SUCCESS : EXIT_FAILURE;
}
