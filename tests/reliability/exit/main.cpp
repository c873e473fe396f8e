// Functions as globals, which are used before main and after it, while the workers still run.
#include <cstdlib>
#include <string_view>
#include <thread>

#include <jit/jit.h>

namespace {

using jit::array;

constexpr int length = 1'000'000;

// NOLINTBEGIN(bugprone-throwing-static-initialization): that is what is tested
/// It is made before anything is compiled, and so outlives all that compiling sets up.
struct Last {
  ~Last() try {
    if (jit::function([](const array& x) { return jit::sum(jit::exp(x)); })(jit::zeros({7}))
            .item<int>() != 7)
      std::_Exit(1);
  } catch (...) {
    std::_Exit(1);
  }
} const last;

const jit::function total([](const array& x) { return jit::sum(x); });
const array ones = jit::ones({length});
const jit::variable calls(jit::zeros({}));

/// Each call compiles too, for the sake of a new size.
void check(int size) {
  calls.assign_add(1);
  if (total(ones).item<int>() != length || total(jit::ones({size})).item<int>() != size)
    std::_Exit(1);
}

struct AtBothEnds {
  AtBothEnds() { check(1); }
  ~AtBothEnds() try {
    check(2);
    if (calls.value().item<int>() != 4) std::_Exit(1);
  } catch (...) {
    std::_Exit(1);
  }
} const at_both_ends;
// NOLINTEND(bugprone-throwing-static-initialization)

}  // namespace

int main(int argc, char** argv) try {
  check(3);
  if (argc > 1 && std::string_view(argv[1]) == "from-a-thread") {
    std::thread([] {
      check(4);
      std::exit(0);
    }).join();
  }
  check(5);
} catch (...) {
  return 1;
}
