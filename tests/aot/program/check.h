#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "recording.h"
#include "suite.h"

/* Unless the condition holds, ends the program with a message in printf's format. */
#define REQUIRE(condition, format, ...) \
  ((condition)                          \
       ? (void)0                        \
       : (fprintf(stderr, "%s:%d: " format "\n", __FILE__, __LINE__, __VA_ARGS__), exit(1)))

/* A function of the suite, which takes its sizes and its pointers from lists. */
typedef struct {
  const char* name;
  size_t (*workspace)(const arrayjit_host* host, const int64_t* sizes);
  int (*run)(const arrayjit_host* host, const int64_t* sizes, void** pointers, void* workspace);
  const char* outputs; /* for each, ? if its size depends on data, or else . */
  bool allocates;
} Function;

/* Makes the call in each way that a host allows. It must give what the JIT gave. */
void check_call(const Function* function, const Recorded* call, void* stream, bool is_exact);

/* What a recording cannot hold: the plain forms, bad arguments, printing and a second library. */
void check_interface(void);
