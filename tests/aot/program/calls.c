/* Repeats a recorded call: bare, with all that a host can lend, short of memory, and from several
 * threads at once. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "check.h"
#include "device.h"
#include "lender.h"

enum { MOST_RANK = 2, REPEATS = 3, ROOM_FOR_FAILED_OUTPUT = 256 };

typedef struct {
  const Function* function;
  const Recorded* call;
  char title[100];
  char* first_outputs[MOST_ARRAYS]; /* of the bare call, whose bits all others must have */
  bool is_exact;
} Trial;

/* An output's place among the arguments. */
typedef struct {
  void* elements;
  int64_t shape[MOST_RANK];
} Output;

static double element(const char* elements, int64_t float_bytes, int64_t i) {
  return float_bytes == 4 ? ((const float*)elements)[i] : ((const double*)elements)[i];
}

/* The tolerance is relative to the largest element, since a sum's terms may cancel. */
static void compare_with_jit(const Trial* trial, int output, const char* actual) {
  const Array* expected = &trial->call->outputs[output];
  const int64_t width = expected->float_bytes;
  if (trial->is_exact || width == 0) {
    REQUIRE(memcmp(actual, expected->elements, expected->bytes) == 0,
            "%s: output %d has other bits than the JIT's", trial->title, output);
    return;
  }
  double largest = 1;
  for (int64_t i = 0; i < expected->bytes / width; ++i)
    largest = fmax(largest, fabs(element(expected->elements, width, i)));
  for (int64_t i = 0; i < expected->bytes / width; ++i) {
    const double ours = element(actual, width, i), theirs = element(expected->elements, width, i);
    REQUIRE(fabs(ours - theirs) <= largest * (width == 4 ? 4e-6 : 1e-14),
            "%s: output %d has %.17g at %" PRId64 ", and the JIT's has %.17g", trial->title, output,
            ours, i, theirs);
  }
}

static void compare_output(Trial* trial, int i, const Output* output) {
  const Array* expected = &trial->call->outputs[i];
  if (trial->function->outputs[i] == '?') {
    REQUIRE(memcmp(output->shape, expected->shape, expected->rank * sizeof(int64_t)) == 0 &&
                (output->elements == NULL) == (expected->bytes == 0),
            "%s: output %d has another shape than the JIT's", trial->title, i);
  }
  char* actual = malloc(expected->bytes + 1);
  download(actual, output->elements, expected->bytes);
  if (trial->first_outputs[i] == NULL) {
    compare_with_jit(trial, i, actual);
    trial->first_outputs[i] = actual;
  } else {
    REQUIRE(memcmp(actual, trial->first_outputs[i], expected->bytes) == 0,
            "%s: output %d has other bits than it had before", trial->title, i);
    free(actual);
  }
}

static void compare_status(const Trial* trial, int status, const char* message) {
  char expected[1000] = "";
  if (trial->call->status != ARRAYJIT_SUCCESS)
    snprintf(expected, sizeof expected, "suite_%s: %s", trial->function->name,
             trial->call->message);
  REQUIRE(status == trial->call->status && strcmp(message, expected) == 0,
          "%s gave %d, \"%s\", and not %d, \"%s\"", trial->title, status, message,
          (int)trial->call->status, expected);
}

/* Makes the call, checks what it gave unless that is OUT_OF_MEMORY, and frees everything. */
static int attempt(Trial* trial, arrayjit_host host, size_t workspace_bytes) {
  const Function* function = trial->function;
  const Recorded* call = trial->call;
  const int output_count = strlen(function->outputs);
  void* pointers[2 * MOST_ARRAYS];
  void** next = pointers;
  Output outputs[MOST_ARRAYS];
  for (int i = 0; i < call->input_count; ++i)
    *next++ = upload(call->inputs[i].elements, call->inputs[i].bytes);
  for (int i = 0; i < output_count; ++i) {
    if (function->outputs[i] == '?') {
      outputs[i].elements = trial; /* which the call must not free */
      *next++ = &outputs[i].elements;
      *next++ = outputs[i].shape;
    } else {
      *next++ = outputs[i].elements =
          reserve(i < call->output_count ? call->outputs[i].bytes : ROOM_FOR_FAILED_OUTPUT);
    }
  }
  char* around_workspace = reserve(workspace_bytes + 2); /* so that it starts at an odd address */
  char message[1000] = "stale";
  host.error = message;
  host.error_bytes = sizeof message;

  mallocs = frees = 0;
  const int status = function->run(&host, call->sizes, pointers,
                                   workspace_bytes == 0 ? NULL : around_workspace + 1);
  const int allocated = mallocs;
  int unfreed = mallocs - frees;
  wait_for(host.stream);

  REQUIRE(allocated == 0 || (function->allocates && host.allocate == NULL), "%s called malloc",
          trial->title);
  if (status != ARRAYJIT_OUT_OF_MEMORY) compare_status(trial, status, message);
  for (int i = 0; i < output_count; ++i) {
    void* block = outputs[i].elements;
    if (status == ARRAYJIT_SUCCESS) compare_output(trial, i, &outputs[i]);
    if (function->outputs[i] == '.') {
      discard(block);
    } else if (block != NULL) {
      REQUIRE(status == ARRAYJIT_SUCCESS, "%s failed, but left output %d", trial->title, i);
      unfreed -= host.release == NULL && !is_gpu;
      host.release != NULL ? host.release(host.context, block) : free_output(block);
    }
  }
  REQUIRE(unfreed == 0, "%s left %d blocks of malloc's", trial->title, unfreed);
  for (int i = 0; i < call->input_count; ++i) discard(pointers[i]);
  discard(around_workspace);
  return status;
}

/* With threads, an allocator and a stream. `counts_threads` makes the workspace theirs too. */
static int attempt_with(Trial* trial, Lender* lender, bool counts_threads) {
  arrayjit_host host = {.context = lender,
                        .parallel_for = lend_threads,
                        .threads = THREADS,
                        .allocate = lend_memory,
                        .release = take_back_memory,
                        .stream = lender->stream};
  const size_t bytes =
      trial->function->workspace(counts_threads ? &host : NULL, trial->call->sizes);
  host.workspace_bytes = counts_threads ? bytes : 0;
  const int status = attempt(trial, host, bytes);
  REQUIRE(lender->allocations == lender->releases, "%s leaked", trial->title);
  return status;
}

static void attempt_bare(Trial* trial, void* stream) {
  const arrayjit_host host = {.stream = stream};
  const int status = attempt(trial, host, trial->function->workspace(NULL, trial->call->sizes));
  REQUIRE(status != ARRAYJIT_OUT_OF_MEMORY, "%s ran out of memory", trial->title);
}

/* Refuses the first allocation, then the second, and so on, and says how many there are. */
static int starve(Trial* trial, void* stream, bool counts_threads) {
  for (int allowance = 0;; ++allowance) {
    Lender lender = {.stream = stream, .allowance = allowance};
    const int status = attempt_with(trial, &lender, counts_threads);
    REQUIRE(lender.allocations == allowance, "%s lacks memory that it had", trial->title);
    if (status == ARRAYJIT_OUT_OF_MEMORY) continue;
    REQUIRE(lender.parallel_loops > 0 || !trial->call->is_large || is_gpu, "%s used no threads",
            trial->title);
    return allowance;
  }
}

static void repeat(void* trial, int thread) {
  (void)thread;
  void* stream = open_device();
  for (int i = 0; i < REPEATS; ++i) attempt_bare(trial, stream);
}

void check_call(const Function* function, const Recorded* call, void* stream, bool is_exact) {
  Trial trial = {.function = function, .call = call, .is_exact = is_exact};
  char* end = trial.title + sprintf(trial.title, "%s with sizes", function->name);
  for (int i = 0; i < call->size_count; ++i) end += sprintf(end, " %" PRId64, call->sizes[i]);

  attempt_bare(&trial, NULL);
  REQUIRE(starve(&trial, stream, true) == 0 || function->allocates, "%s allocated", trial.title);
  if (!call->is_large) {
    lend_threads(&(Lender){0}, THREADS, repeat, &trial);
  } else if (!is_gpu) {
    starve(&trial, stream, false);
  }
  for (int i = 0; i < MOST_ARRAYS; ++i) free(trial.first_outputs[i]);
}
