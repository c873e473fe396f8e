/* usage: check RECORDING (exact | near)   compares the libraries with the JIT
 *        check                            makes one call on a bare machine, and prints its error */
#include <string.h>

#include "check.h"
#include "device.h"

#define LIST_1(x) , (x)[0]
#define LIST_2(x) LIST_1(x), (x)[1]
#define LIST_3(x) LIST_2(x), (x)[2]
#define LIST_4(x) LIST_3(x), (x)[3]
#define LIST_6(x) LIST_3(x) LIST_3(x + 3)
#define LIST_8(x) LIST_4(x) LIST_4(x + 4)
#define LIST_30(x) LIST_8(x) LIST_8(x + 8) LIST_8(x + 16) LIST_6(x + 24)

/* The name, the numbers of sizes and of pointers, the outputs, and whether it allocates. */
#define SUITE(ROW)                             \
  ROW(layer, 1, 3, "..", false)                \
  ROW(product, 3, 3, ".", false)               \
  ROW(take, 2, 3, ".", false)                  \
  ROW(pairwise, 2, 3, ".", false)              \
  ROW(power, 1, 3, ".", false)                 \
  ROW(root, 1, 2, ".", false)                  \
  ROW(select, 2, 8, "?.?.", true)              \
  ROW(energy, 1, 2, ".", true)                 \
  ROW(shrink, 1, 2, ".", true)                 \
  ROW(recurrence, 1, 2, ".", false)            \
  ROW(aliases, 1, 6, ".....", false)           \
  ROW(shuffle, 1, 3, ".", false)               \
  ROW(library, 1, 4, "..", false)              \
  ROW(dtypes, 1, 30, "...............", false) \
  ROW(matrices, 1, 4, "...", false)

#define DEFINE(name, size_count, pointer_count, outputs, allocates)                          \
  static size_t workspace_of_##name(const arrayjit_host* host, const int64_t* sizes) {       \
    return suite_##name##_workspace_with(host LIST_##size_count(sizes));                     \
  }                                                                                          \
  static int run_##name(const arrayjit_host* host, const int64_t* sizes, void** pointers,    \
                        void* workspace) {                                                   \
    return suite_##name##_with(host LIST_##size_count(sizes) LIST_##pointer_count(pointers), \
                               workspace);                                                   \
  }
SUITE(DEFINE)

#define DESCRIBE(name, size_count, pointer_count, outputs, allocates) \
  {#name, workspace_of_##name, run_##name, outputs, allocates},
static const Function suite[] = {SUITE(DESCRIBE)};

static void check_recording(const char* path, bool is_exact) {
  void* stream = open_device();
  Recorded call;
  open_recording(path);
  bool has_call = read_call(&call);
  for (const Function* function = suite; function < suite + sizeof suite / sizeof *suite;
       ++function) {
    int count = 0;
    for (; has_call && strcmp(call.function, function->name) == 0; has_call = read_call(&call)) {
      check_call(function, &call, stream, is_exact);
      ++count;
    }
    REQUIRE(count > 0, "no call of %s comes next in the recording", function->name);
    printf("%s: %d calls agree\n", function->name, count);
  }
  REQUIRE(!has_call, "%s is recorded, but not listed", call.function);
}

static void print_first_error(void) {
  char message[200];
  const arrayjit_host host = {.error = message, .error_bytes = sizeof message};
  void* workspace = malloc(suite_root_workspace(0));
  const int status = suite_root_with(&host, 0, NULL, NULL, workspace);
  printf("%s\n%s\n", suite_status_text(status), message);
  free(workspace);
}

int main(int argc, char** argv) {
  if (argc != 3) {
    print_first_error();
    return 2;
  }
  check_recording(argv[1], strcmp(argv[2], "exact") == 0);
  check_interface();
  puts("All checks passed.");
  return 0;
}
