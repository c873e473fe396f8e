/* The data that train.c and train.cpp both learn from. */
#pragma once

#define EXAMPLES 500
#define BATCH 96 /* so that the last batch is smaller */
#define EPOCHS 200
#define RATE (1.0f / 2048)

/* Fills an array with the next numbers of a fixed sequence, from -scale to scale. */
static inline void fill(float* values, int count, float scale) {
  static unsigned state = 1;
  for (int i = 0; i < count; ++i) {
    state = (state * 1664525U) + 1013904223U;
    values[i] = scale * (((float)(state >> 16) / 32768) - 1);
  }
}

static inline void make_examples(float* x, float* y) {
  fill(x, EXAMPLES * 32, 1);
  for (int i = 0; i < EXAMPLES; ++i, x += 32, y += 2) {
    y[0] = x[0] > x[1] ? x[0] : x[1];
    y[1] = x[2] - x[3];
  }
}
