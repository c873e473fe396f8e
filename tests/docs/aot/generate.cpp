// The library that the C examples of docs/aot.md call.
#include <jit/jit.h>
using jit::array;

int main(int, char** argv) {  // NOLINT(bugprone-exception-escape)
  const array w = jit::ones({32, 10}, jit::float32);
  const jit::spec rows(jit::float32, {"n", 32});
  const jit::spec vector(jit::float32, {"n"});
  jit::aot_library lib("model");
  lib.add("predict", [&](const array& x) { return jit::softmax(jit::matmul(x, w)); }, rows);
  const auto take = [](const array& x, const array& positions) { return x(positions); };
  lib.add("take", take, vector, jit::spec(jit::int64, {"m"}));
  lib.add("positive", [](const array& x) { return x(x > 0); }, vector);
  lib.write(argv[1]);
}
