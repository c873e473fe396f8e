/* The C examples of docs/aot.md. */
/* cc -std=c99 main.c -Iout -Lout -lmodel -lm */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#include "model.h"

enum { n = 3 };
static const float x[n * 32] = {1, -2, 3};
static const int64_t positions[] = {0, 17};
static float y[n * 10];

static void call(void) {
  void* workspace = malloc(model_predict_workspace(n));
  int status = model_predict(n, x, y, workspace); /* sizes, inputs, outputs; 0 is success */
  if (status != 0) puts(model_status_text(status));
  printf("%.2f\n", y[0]);
}

static void fail(void) {
  void* workspace = malloc(model_take_workspace(3, 2));
  char message[256];
  arrayjit_host host = {.error = message, .error_bytes = sizeof message};
  if (model_take_with(&host, 3, 2, x, positions, y, workspace) != 0) puts(message);
  /* model_take: index: index 17 is out of bounds for axis 0 with size 3 (at generate.cpp:11) */
}

static void by_openmp(void* context, int count, void (*task)(void*, int), void* job) {
#pragma omp parallel for
  for (int i = 0; i < count; ++i) task(job, i);
}

static void share(void) {
  arrayjit_host host = {.parallel_for = by_openmp, .threads = omp_get_max_threads()};
  host.workspace_bytes = model_predict_workspace_with(&host, n);
  model_predict_with(&host, n, x, y, malloc(host.workspace_bytes));
  printf("%.2f\n", y[0]);
}

static void select_some(void) {
  void* workspace = malloc(model_positive_workspace(n));
  float* y;
  int64_t y_shape[1];
  model_positive(n, x, &y, y_shape, workspace);
  printf("%d %g\n", (int)y_shape[0], y[1]);
  free(y);
}

int main(void) {
  call();
  fail();
  share();
  select_some();
  return 0;
}
