/* Calls a library that needs LAPACK, or cuSOLVER. */
#include "solver.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "device.h"

enum { COUNT = 2, N = 12 };

static int find_spectra(double (*matrices)[N][N], double* values, const arrayjit_host* host) {
  void* input = upload(matrices, sizeof(double) * COUNT * N * N);
  void* output = reserve(sizeof(double) * COUNT * N);
  const int status = solver_spectrum_with(host, COUNT, N, input, output,
                                          reserve(solver_spectrum_workspace(COUNT, N)));
  wait_for(host->stream);
  download(values, output, sizeof(double) * COUNT * N);
  return status;
}

int main(void) {
  static double matrices[COUNT][N][N];
  double values[COUNT * N];
  char message[300];
  const arrayjit_host host = {
      .error = message, .error_bytes = sizeof message, .stream = open_device()};

  /* The eigenvalues of a second difference are 2 - 2 cos(k pi / (N + 1)). */
  for (int b = 0; b < COUNT; ++b) {
    for (int i = 0; i < N; ++i) {
      matrices[b][i][i] = 2 + b;
      if (i > 0) matrices[b][i][i - 1] = matrices[b][i - 1][i] = -1;
    }
  }
  bool is_right = find_spectra(matrices, values, &host) == ARRAYJIT_SUCCESS;
  for (int i = 0; i < COUNT * N; ++i) {
    const int shift = i / N;
    is_right &= fabs(1 / values[i] - (2 + shift - 2 * cos((N - i % N) * M_PI / (N + 1)))) < 1e-12;
  }

  memset(matrices[1][5], 0, sizeof matrices[1][5]);
  is_right &= find_spectra(matrices, values, &host) == ARRAYJIT_LINALG_ERROR;
  printf("%s\n", message);
  return is_right && strstr(message, "inv: in batch element [1], the matrix is singular") ? 0 : 1;
}
