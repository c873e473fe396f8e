/* Trains the network of network.h in plain C. It links with libmodel.a and -lm alone. */
#include <stdio.h>
#include <stdlib.h>

#include "model.h"
#include "problem.h"

typedef struct {
  float w1[32 * 64], b[64], w2[64 * 2];
} Weights;

static void require(int status) {
  if (status == ARRAYJIT_SUCCESS) return;
  fprintf(stderr, "%s\n", model_status_text(status));
  exit(1);
}

static void descend(float* weights, const float* gradient, int count) {
  for (int i = 0; i < count; ++i) weights[i] -= RATE * gradient[i];
}

/* Takes one step on n examples, and returns their loss. */
static float step(Weights* p, int n, const float* x, const float* y) {
  Weights d;
  float loss = 0;
  void* workspace = malloc(model_gradient_workspace(n));
  require(model_gradient(n, p->w1, p->b, p->w2, x, y, &loss, d.w1, d.b, d.w2, workspace));
  free(workspace);
  descend(p->w1, d.w1, 32 * 64);
  descend(p->b, d.b, 64);
  descend(p->w2, d.w2, 64 * 2);
  return loss;
}

int main(void) {
  static float x[EXAMPLES * 32], y[EXAMPLES * 2];
  static Weights p;
  make_examples(x, y);
  fill(p.w1, 32 * 64, 0.25f);
  fill(p.w2, 64 * 2, 0.25f);

  for (int epoch = 0; epoch <= EPOCHS; ++epoch) {
    double loss = 0;
    for (int first = 0; first < EXAMPLES; first += BATCH) {
      const int n = EXAMPLES - first < BATCH ? EXAMPLES - first : BATCH;
      loss += step(&p, n, x + first * 32, y + first * 2);
    }
    if (epoch % 50 == 0) printf("epoch %d: loss %.9g\n", epoch, loss / EXAMPLES);
  }

  float predicted[2];
  void* workspace = malloc(model_predict_workspace(1));
  require(model_predict(1, p.w1, p.b, p.w2, x, predicted, workspace));
  free(workspace);
  printf("predicted %.9g %.9g for %.9g %.9g\n", predicted[0], predicted[1], y[0], y[1]);
  return 0;
}
