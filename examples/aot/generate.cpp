// Writes model.h and libmodel.a, for train.c.
#include <cstdio>

#include <jit/aot.h>

#include "network.h"

int main(int argc, char** argv) try {
  jit::aot_library library("model");
  library.add("predict", network::predict, network::predict_signature())
      .inputs({"p", "x"})
      .summary("the network's two outputs for each of n examples.");
  library.add("gradient", jit::value_and_grad(network::squared_error), network::error_signature())
      .inputs({"p", "x", "y"})
      .outputs({"loss", "d"})
      .summary("the summed squared error, and its gradient in the weights.");
  library.write(argc > 1 ? argv[1] : ".");
} catch (const std::exception& problem) {
  std::fprintf(stderr, "%s\n", problem.what());
  return 1;
}
