/* What all libraries made by arrayjit have in common. */
#ifndef ARRAYJIT_INTERFACE_1
#define ARRAYJIT_INTERFACE_1

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What a function returns. After an error, the contents of its outputs are unspecified. */
enum arrayjit_status {
  ARRAYJIT_SUCCESS = 0,
  ARRAYJIT_BAD_SIZE = 1,    /* a size is negative or huge, or the workspace is too small */
  ARRAYJIT_BAD_POINTER = 2, /* an array is NULL, overlaps an output, or is misaligned for a GPU */
  ARRAYJIT_OUT_OF_MEMORY = 3,
  ARRAYJIT_UNSUPPORTED_CPU = 4, /* it lacks instructions that the code uses */
  ARRAYJIT_DEVICE_ERROR = 5,    /* the CUDA driver or a library of it is missing, or refused */
  ARRAYJIT_INDEX_ERROR = 6,     /* an index is out of range */
  ARRAYJIT_SHAPE_ERROR = 7,     /* the sizes do not suit an operation */
  ARRAYJIT_VALUE_ERROR = 8,     /* a number does not suit an operation, or its type */
  ARRAYJIT_NAN_ERROR = 9,       /* only if the library was made with NaN checks */
  ARRAYJIT_LINALG_ERROR = 10    /* a matrix is singular, or not positive definite */
};

/* What a caller lends to one call. Set it to zero, and then fill in what you have. */
typedef struct arrayjit_host {
  /* Receives the message of an error, cut to fit and ended by a 0. */
  char* error;
  size_t error_bytes;

  /* Passed to the three functions below. */
  void* context;

  /* Calls task(job, i) once for each i from 0 to count - 1, in any order and on any threads, and
   * returns when all are done. `count` is at most `threads`. Results do not depend on either. */
  void (*parallel_for)(void* context, int count, void (*task)(void* job, int i), void* job);
  int threads;

  /* The size of the workspace, or 0 for what NAME_workspace() gives. With what
   * NAME_workspace_with() gives, threads need no allocation either. */
  size_t workspace_bytes;

  /* Memory whose size depends on data. Give both or neither. The defaults are malloc and free, or
   * for a GPU cuMemAllocAsync and cuMemFreeAsync. `allocate` returns NULL if it has none. */
  void* (*allocate)(void* context, size_t bytes);
  void (*release)(void* context, void* block);

  /* For a GPU, the CUstream or cudaStream_t that takes the work. */
  void* stream;
} arrayjit_host;

#endif
