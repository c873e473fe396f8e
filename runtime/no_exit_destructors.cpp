// A program's globals may compile while they are destroyed, and its threads while it exits. So
// `exit` destroys nothing in the library, LLVM included: the linker sends each registration here.
#include <pthread.h>

#include <new>
#include <utility>

namespace {

using Destructor = void (*)(void*);

struct Registration {
  Destructor destroy;
  void* object;
  Registration* earlier;
};

void run_in_turn(void* latest) {
  for (auto* next = static_cast<Registration*>(latest); next != nullptr;) {
    next->destroy(next->object);
    delete std::exchange(next, next->earlier);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names
extern "C" int __wrap___cxa_atexit(Destructor, void*, void*) { return 0; }

/// A key's destructor runs when its thread ends, after those of the program's thread-locals, but
/// not at `exit`.
extern "C" int __wrap___cxa_thread_atexit(Destructor destroy, void* object, void*) {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, run_in_turn);
    return made;
  }();
  auto* earlier = static_cast<Registration*>(pthread_getspecific(key));
  auto* latest = new (std::nothrow) Registration{destroy, object, earlier};
  return latest != nullptr ? pthread_setspecific(key, latest) : -1;
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
