#include "lender.h"

#include <pthread.h>

#include "check.h"
#include "device.h"

void* lend_memory(void* context, size_t bytes) {
  Lender* lender = context;
  if (lender->allocations == lender->allowance) return NULL;
  ++lender->allocations;
  return reserve(bytes);
}

void take_back_memory(void* context, void* block) {
  Lender* lender = context;
  ++lender->releases;
  wait_for(lender->stream);
  discard(block);
}

typedef struct {
  void (*run)(void* job, int i);
  void* job;
  int number;
  pthread_t thread;
} Task;

static void* run_task(void* opaque) {
  const Task* task = opaque;
  task->run(task->job, task->number);
  return NULL;
}

void lend_threads(void* context, int count, void (*task)(void* job, int i), void* job) {
  Task tasks[THREADS];
  REQUIRE(count <= THREADS, "%d threads were asked for", count);
  ++((Lender*)context)->parallel_loops;
  for (int i = count - 1; i >= 0; --i) {
    tasks[i] = (Task){.run = task, .job = job, .number = i};
    REQUIRE(pthread_create(&tasks[i].thread, NULL, run_task, &tasks[i]) == 0, "no thread %d", i);
  }
  for (int i = 0; i < count; ++i) pthread_join(tasks[i].thread, NULL);
}

/* The linker's --wrap sends the program's calls here, and the libraries' too. */
__thread int mallocs, frees;
void* __real_malloc(size_t bytes);
void __real_free(void* block);

void* __wrap_malloc(size_t bytes) {
  ++mallocs;
  return __real_malloc(bytes);
}

void __wrap_free(void* block) {
  frees += block != NULL;
  __real_free(block);
}
