#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <functional>
#include <string>

namespace tests {

/// Runs `work` in a forked child. Gives "true" or "false" as it returns, or else how it ended.
inline std::string in_a_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child < 0) return "there is no child";
  if (child == 0) {
    for (const int fatal : {SIGSEGV, SIGABRT, SIGILL, SIGFPE})
      std::signal(fatal, SIG_DFL);  // not Catch's
    const rlimit no_core = {0, 0};
    setrlimit(RLIMIT_CORE, &no_core);
    alarm(200);  // turns a hang into a failure
    try {
      _exit(work() ? 0 : 1);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      _exit(2);
    }
  }
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFSIGNALED(status)) return sigabbrev_np(WTERMSIG(status));
  return status == 0 ? "true" : WEXITSTATUS(status) == 1 ? "false" : "it threw";
}

}  // namespace tests
