#include <string.h>
#include <unistd.h>

#include "check.h"
#include "device.h"
#include "lender.h"
#include "other.h"

static char message[200];
static const arrayjit_host reporter = {.error = message, .error_bytes = sizeof message};

#define REQUIRE_ERROR(call, expected, text)                                               \
  do {                                                                                    \
    const int status = call;                                                              \
    REQUIRE(status == expected && strstr(message, text), "gave %d: %s", status, message); \
  } while (false)

static void check_bad_arguments(void) {
  const float* x = upload((float[]){1, 2, 3, 4, 5, 6, 7, 8}, 8 * sizeof(float));
  const int64_t* at = upload((int64_t[]){7, 0}, 2 * sizeof(int64_t));
  float* y = reserve(256);
  void* workspace = reserve(suite_take_workspace(8, 2));
  float taken[2];
  REQUIRE(suite_take(8, 2, x, at, y, workspace) == 0, "%s", "the plain form failed");
  download(taken, y, sizeof taken);
  REQUIRE(taken[0] == 8 && taken[1] == 1, "took %g and %g", taken[0], taken[1]);
  REQUIRE(suite_take(7, 2, x, at, y, workspace) == ARRAYJIT_INDEX_ERROR, "%s", "took too far");

  const arrayjit_host* host = &reporter;
  REQUIRE_ERROR(suite_take_with(host, 8, -2, x, at, y, workspace), ARRAYJIT_BAD_SIZE,
                "suite_take: the size m is -2");
  REQUIRE_ERROR(suite_take_with(host, INT64_MAX, 2, x, at, y, workspace), ARRAYJIT_BAD_SIZE,
                "too large for any memory, with n = 9223372036854775807, m = 2");
  const int64_t wraps = INT64_C(1) << 32;
  REQUIRE_ERROR(suite_product_with(host, wraps, 0, wraps, x, x, y, workspace), ARRAYJIT_BAD_SIZE,
                "too large");
  REQUIRE(suite_product_workspace(wraps, 0, wraps) == 0 && suite_recurrence_workspace(-1) == 0,
          "%s", "bad sizes have a workspace");

  REQUIRE_ERROR(suite_take_with(host, 8, 2, NULL, at, y, workspace), ARRAYJIT_BAD_POINTER,
                "x_0 is NULL");
  REQUIRE_ERROR(suite_take_with(host, 8, 2, x, at, NULL, workspace), ARRAYJIT_BAD_POINTER,
                "y_0 is NULL");
  REQUIRE_ERROR(suite_take_with(host, 8, 2, y, at, y + 4, workspace), ARRAYJIT_BAD_POINTER,
                "the output y_0 overlaps x_0");
  float* rows = NULL;
  int64_t shape[2];
  REQUIRE_ERROR(suite_select_with(host, 0, 0, x, at, NULL, shape, y, &rows, shape, y, workspace),
                ARRAYJIT_BAD_POINTER, "y_0 is NULL");
  REQUIRE_ERROR(suite_select_with(host, 0, 0, x, at, &rows, NULL, y, &rows, shape, y, workspace),
                ARRAYJIT_BAD_POINTER, "the shape of y_0 is NULL");
  if (is_gpu) {
    REQUIRE_ERROR(suite_take_with(host, 7, 2, x + 1, at, y, workspace), ARRAYJIT_BAD_POINTER,
                  "x_0 does not start at a multiple of 16 bytes");
  }

  REQUIRE_ERROR(suite_recurrence_with(host, 2, x, y, NULL), ARRAYJIT_BAD_POINTER,
                "the workspace is NULL");
  REQUIRE_ERROR(suite_recurrence_with(host, 2, x, y, y + 1), ARRAYJIT_BAD_POINTER,
                "the workspace overlaps");
  arrayjit_host flawed = reporter;
  flawed.workspace_bytes = suite_recurrence_workspace(2) - 1;
  REQUIRE_ERROR(suite_recurrence_with(&flawed, 2, x, y, y + 16), ARRAYJIT_BAD_SIZE,
                "the workspace has");
  flawed.allocate = lend_memory;
  REQUIRE_ERROR(suite_take_with(&flawed, 8, 2, x, at, y, workspace), ARRAYJIT_BAD_POINTER,
                "only one of allocate and release");
}

static void check_cut_message(void) {
  for (size_t room = 1; room < 20; ++room) {
    const arrayjit_host host = {.error = memset(message, '#', sizeof message), .error_bytes = room};
    suite_root_with(&host, -1, NULL, NULL, NULL);
    REQUIRE(strncmp(message, "suite_root: the size", room - 1) == 0 && message[room - 1] == 0 &&
                message[room] == '#',
            "in %zu bytes it wrote %.30s", room, message);
  }
}

static void check_status_texts(void) {
  for (int status = 0; status <= ARRAYJIT_NAN_ERROR; ++status) {
    for (int earlier = -1; earlier < status; ++earlier) {
      REQUIRE(strcmp(suite_status_text(status), other_status_text(earlier)) != 0,
              "%d and %d have one text", earlier, status);
    }
  }
}

static void check_printing(void) {
  const float* x = upload((float[]){0.5f, -1, 2, 1e3f}, 4 * sizeof(float));
  const int8_t* number = upload(&(int8_t){-3}, 1);
  void* workspace = reserve(suite_show_workspace(2));
  FILE* file = tmpfile();
  const int original = dup(STDOUT_FILENO);
  fflush(stdout);
  dup2(fileno(file), STDOUT_FILENO);
  const int status = suite_show(2, x, number, workspace);
  dup2(original, STDOUT_FILENO);

  char text[200] = "";
  REQUIRE(status == 0 && pread(fileno(file), text, sizeof text - 1, 0) > 0, "gave %d", status);
  REQUIRE(strcmp(text,
                 "100%s [[0.5 -1] [2 1000]] +1001.50 [2 1000] %n\n"
                 "-3 False -3 -3+0j\n"
                 "[0 1 2 ... 998 999 1000]\n") == 0,
          "printed\n%s", text);
}

/* It is always for the CPU. */
static void check_other_library(void) {
  const float x[] = {5, 6};
  const double terms[] = {1, 2, 3, 4, 5};
  float second = 0;
  double total = 0;
  int64_t answer = 0;
  REQUIRE(other_take_workspace(2) + other_total_workspace() + other_answer_workspace() == 0, "%s",
          "small functions need a workspace");
  REQUIRE(other_take(2, x, &second, NULL) == 0 && second == 6, "took %g", second);
  REQUIRE_ERROR(other_take_with(&reporter, 1, x, &second, NULL), ARRAYJIT_INDEX_ERROR,
                "other_take: index: index 1 is out of bounds");
  REQUIRE(other_total(terms, terms + 1, terms + 2, terms + 3, terms + 4, &total, NULL) == 0 &&
              total == 150,
          "the total is %g", total);
  REQUIRE(other_answer(&answer, NULL) == 0 && answer == 42, "the answer is %d", (int)answer);
}

void check_interface(void) {
  check_bad_arguments();
  check_cut_message();
  check_status_texts();
  check_printing();
  check_other_library();
}
