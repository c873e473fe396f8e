#pragma once

#include <pthread.h>

#include <functional>

#include "tests/support/catch.h"

namespace tests {

#ifdef __SANITIZE_ADDRESS__
inline constexpr std::size_t small_stack_bytes = 4 << 20;  // each variable has a fence around it
#else
inline constexpr std::size_t small_stack_bytes = 1 << 20;
#endif

/// Runs `work` on a thread that has an eighth of the usual stack.
inline void on_a_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, small_stack_bytes);
  pthread_t thread{};
  const auto start = [](void* function) -> void* {
    CHECK_NOTHROW((*static_cast<std::function<void()>*>(function))());
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, start, &work) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace tests
