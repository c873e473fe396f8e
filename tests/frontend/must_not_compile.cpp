// Misuse that the C++ compiler must refuse. As it stands this file compiles; CTest defines each
// macro in turn, and looks for the message.
#include <deque>

#include <jit/jit.h>

namespace tests::must_not_compile {

struct Weights {
  jit::array w;
  jit::array b;
};

#ifdef FIELD_LEFT_OUT
JIT_TREE(Weights, w);
#elif !defined(UNREGISTERED_STRUCT)
JIT_TREE(Weights, w, b);
#endif

#ifdef MUTABLE_REFERENCE
using Parameter = Weights&;
#else
using Parameter = const Weights&;
#endif

jit::array call(const Weights& weights) {
  return jit::function([](Parameter p) { return p.w + p.b; })(weights);
}

#ifdef UNREGISTERED_GRADIENT
struct Hidden {
  jit::array w;
};
auto gradient = jit::grad([](const Hidden& p) { return p.w; })(Hidden());
#endif

#ifdef OTHER_CONTAINER
auto leaves = jit::leaves(std::deque<jit::array>());
#endif

#ifdef PLAIN_FLOAT
auto pair = jit::vjp([](const jit::array& x, double s) { return x * s; }, jit::array(), 2.0);
#endif

#ifdef PLAIN_NUMBER_SENT
auto sums = all_sum(std::vector{1.0, 2.0}, jit::distributed::group());
#endif

void misuse([[maybe_unused]] jit::array& x, [[maybe_unused]] const jit::array& y,
            [[maybe_unused]] jit::variable& v) {
#ifdef STATEMENT
  using std::max;
  STATEMENT;
#endif
}

#ifdef __cpp_multidimensional_subscript
void several_subscripts(jit::array& x, const jit::array& y) { x[1, jit::slice(2)] = y[0, 1]; }
#endif

}  // namespace tests::must_not_compile
