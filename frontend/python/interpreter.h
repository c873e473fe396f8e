// Going between Python and the library. Every call into the library that might wait lets go of the
// GIL first: the thread that it waits for may be tracing, and so need the GIL to finish.
#pragma once

#include <memory>

#include <jit/detail/here.h>
#include <nanobind/nanobind.h>

namespace jit::python {

namespace nb = nanobind;

/// The innermost Python line outside arrayjit and NumPy.
detail::here caller();

template <class Work>
auto without_gil(const Work& work) {
  const nb::gil_scoped_release released;
  return work();
}

/// The time that the library spends in a user's function, which it traces or records.
class Callback {
 public:
  Callback() { ++depth; }
  Callback(const Callback&) = delete;
  Callback& operator=(const Callback&) = delete;
  ~Callback() { --depth; }

  static bool is_running() { return depth > 0; }

 private:
  static inline constinit thread_local int depth = 0;
  nb::gil_scoped_acquire gil_;
};

/// A reference that can be copied and dropped without the GIL.
std::shared_ptr<PyObject> shared(nb::handle object);

}  // namespace jit::python
