#include "recording.h"

#include <stdio.h>

#include "check.h"

static const int64_t *next, *end;

void open_recording(const char* path) {
  FILE* file = fopen(path, "rb");
  REQUIRE(file != NULL && fseek(file, 0, SEEK_END) == 0, "cannot read %s", path);
  const size_t words = ftell(file) / sizeof *next;
  int64_t* contents = malloc(words * sizeof *next);
  rewind(file);
  REQUIRE(fread(contents, sizeof *next, words, file) == words, "cannot read %s", path);
  fclose(file);
  next = contents;
  end = contents + words;
}

static const int64_t* read_words(int64_t count) {
  REQUIRE(count >= 0 && count <= end - next, "%s", "the recording is cut short");
  next += count;
  return next - count;
}

static int64_t read_word(void) { return *read_words(1); }

static const char* read_text(int64_t length) { return (const char*)read_words(length / 8 + 1); }

static int64_t read_arrays(Array* arrays) {
  const int64_t count = read_word();
  REQUIRE(count <= MOST_ARRAYS, "%s", "a call has too many arrays");
  for (Array* array = arrays; array < arrays + count; ++array) {
    array->float_bytes = read_word();
    array->rank = read_word();
    array->shape = read_words(array->rank);
    array->bytes = read_word();
    array->elements = read_text(array->bytes);
  }
  return count;
}

bool read_call(Recorded* call) {
  if (next == end) return false;
  call->function = read_text(read_word());
  call->is_large = read_word();
  call->size_count = read_word();
  call->sizes = read_words(call->size_count);
  call->input_count = read_arrays(call->inputs);
  call->status = read_word();
  call->message = read_text(read_word());
  call->output_count = read_arrays(call->outputs);
  return true;
}
