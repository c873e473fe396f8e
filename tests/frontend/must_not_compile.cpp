// Misuse that the C++ compiler must refuse. As it stands this file compiles; CTest defines each
// macro in turn, and looks for the message.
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

}  // namespace tests::must_not_compile
