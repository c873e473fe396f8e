// usage: faults WAY
// The last rank goes wrong in that way, while the others wait for it in a sum.
#include <csignal>

#include <jit/distributed.h>
#include <jit/jit.h>

using jit::array;

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape): that is one of the ways
  const std::string_view way = argv[1];
  if (way == "finalizes") MPI_Init(nullptr, nullptr);
  const auto world = jit::distributed::init();
  const bool is_faulty = world.rank() == world.size() - 1;
  const jit::function sum([&](const array& x, const array& i) { return all_sum(x[i], world); });
  const array x = jit::ones({2, is_faulty && way == "disagrees" ? 4 : 3});

  if (is_faulty) {
    if (way == "throws") throw std::runtime_error("no data");
    if (way == "dies") std::raise(SIGKILL);
    if (way == "fails") return 3;
    if (way == "returns") return 0;
    if (way == "finalizes") return MPI_Finalize();
  }
  if (is_faulty && way == "skips") {
    try {
      sum(x, 5);
    } catch (const jit::index_error& problem) {
      fmt::print("going on after: {}\n", problem.what());
    }
  }
  fmt::print("the sum is {}\n", sum(x, 0));
}
