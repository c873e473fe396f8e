/* Calls that the JIT made, with their results. The file holds each field in turn, as 64-bit words.
 * A list starts with its length. So does a text, which zeros then pad to the end of a word. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { MOST_ARRAYS = 15 };

typedef struct {
  int64_t float_bytes; /* 4 or 8 if targets may round it differently, or else 0 */
  int64_t rank;
  const int64_t* shape;
  int64_t bytes;
  const char* elements;
} Array;

typedef struct {
  const char* function;
  int64_t is_large;
  int64_t size_count;
  const int64_t* sizes;
  int64_t input_count;
  Array inputs[MOST_ARRAYS];
  int64_t status;
  const char* message;
  int64_t output_count; /* 0 after an error */
  Array outputs[MOST_ARRAYS];
} Recorded;

void open_recording(const char* path);
/* False at the end of the file. */
bool read_call(Recorded* call);
