/* The memory that a library's arrays are in. A program has either cpu.c or gpu.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

extern const bool is_gpu;

/* Readies this thread for calls, and gives it a stream. */
void* open_device(void);
void wait_for(void* stream);

/* Memory full of garbage, or null for 0 bytes. Reaching past its end is caught. */
void* reserve(size_t bytes);
/* The same with contents. On the CPU, writing to it is caught too. */
void* upload(const void* contents, size_t bytes);
void download(void* to, const void* from, size_t bytes);
void discard(void* block);

/* Frees an output that the default allocator made. */
void free_output(void* block);
