#pragma once

#include <stdexcept>

namespace jit {

/// The base of everything that arrayjit throws.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Shapes that do not fit together.
class shape_error : public error {
 public:
  using error::error;
};

/// An axis that an array does not have.
class axis_error : public shape_error {
 public:
  using shape_error::shape_error;
};

/// An element type that an operation does not accept.
class dtype_error : public error {
 public:
  using error::error;
};

/// An index out of range, or a malformed index expression.
class index_error : public error {
 public:
  using error::error;
};

/// A traced value used where only a concrete one will do, or after its trace ended.
class trace_error : public error {
 public:
  using error::error;
};

/// A device, a compilation target or a numerical library that cannot be used.
class device_error : public error {
 public:
  using error::error;
};

/// A file that cannot be read or written.
class io_error : public error {
 public:
  using error::error;
};

/// More memory, elements or axes than there is room for.
class limit_error : public error {
 public:
  using error::error;
};

/// A NaN, made while `debug::nan_check_scope` is on.
class nan_error : public error {
 public:
  using error::error;
};

/// A matrix that is singular, or not positive definite, where an operation needs otherwise.
class linalg_error : public error {
 public:
  using error::error;
};

/// A fault in arrayjit itself.
class internal_error : public error {
 public:
  using error::error;
};

}  // namespace jit
