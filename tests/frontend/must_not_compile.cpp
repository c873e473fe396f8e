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

#ifdef LOST_WRITE
void write(jit::array& x) { x.T() = 5; }
#endif

}  // namespace tests::must_not_compile
