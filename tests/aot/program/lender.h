/* What the tests lend to a call, and how they learn what it used. */
#pragma once

#include "suite.h"

enum { THREADS = 3 };

/* A host's context. */
typedef struct {
  void* stream;
  int allowance; /* allocations beyond this many fail */
  int allocations;
  int releases;
  int parallel_loops;
} Lender;

void* lend_memory(void* lender, size_t bytes);
void take_back_memory(void* lender, void* block);
void lend_threads(void* lender, int count, void (*task)(void* job, int i), void* job);

/* This thread's calls of malloc, and of free with a block. */
extern __thread int mallocs, frees;
