// A batch of matrices for LAPACK or cuSOLVER. Each has a record of real numbers, which starts with
// the matrix, column-major, and which the routine works on in place. A complex number is a pair.
#pragma once

#include <algorithm>
#include <cstdint>

#include <jit/dtype.h>

namespace jit::runtime {

/// Keeps the sizes of a routine's workspaces within its 32-bit integers.
inline constexpr std::int64_t most_matrix_elements = std::int64_t{1} << 28;

/// What each leaves in its record. The status is an int32, and so is a pivot, which counts from 1.
enum class Routine : std::uint8_t {
  cholesky,  ///< potrf: the factor, in the lower triangle
  lu,        ///< getrf: both factors, and the pivots as values
  // These four take right-hand sides, and are given factors and pivots.
  solve,                   ///< getrs
  solve_transposed,        ///< getrs
  solve_upper,             ///< the same, if the lower factor and the pivots change nothing
  solve_upper_transposed,  ///< likewise
  reflectors,              ///< geqrf: R above the reflectors, and their scales as values
  orthogonal,              ///< orgqr: Q, from reflectors and a given scale for each
  eigvalsh,                ///< syevd: the eigenvalues that the lower triangle stands for
  eigh,                    ///< and their vectors, in place of the matrix
  svdvals,                 ///< gesdd: the singular values
  svd,                     ///< and U on the left; on the right, Vᴴ from LAPACK or V from cuSOLVER
  complete_svd,            ///< with both of them square
  eig,  ///< geev: a real matrix's values are all the real parts, and then all the imaginary ones
};

constexpr bool solves(Routine routine) {
  return routine >= Routine::solve && routine <= Routine::solve_upper_transposed;
}

/// Where the parts of a record start, and its length, in real numbers.
template <class Size>
struct RecordLayout {
  /// `width` is 2 for complex numbers, and otherwise 1.
  RecordLayout(Routine routine, const Size& rows, const Size& columns, int width) {
    using std::min;
    const Size fewer = min(rows, columns);
    const auto take = [&](const Size& count) {
      Size first = total;
      total = total + aligned(count);
      return first;
    };
    take(rows * columns * width);
    const bool is_svd = routine >= Routine::svdvals && routine <= Routine::complete_svd;
    const bool is_complete = routine == Routine::complete_svd;
    const bool has_values =
        routine >= Routine::lu && !solves(routine) && routine != Routine::orthogonal;
    values = take(has_values ? fewer * 2 : 0);
    // cuSOLVER wants room for singular vectors even if it is not asked for them.
    left = take(is_svd ? rows * (is_complete ? rows : fewer) * width : 0);
    right = take(
        is_svd || routine == Routine::eig ? (is_complete ? columns : fewer) * columns * width : 0);
    status = take(1);
  }

  Size values{};
  Size left{};
  Size right{};
  Size status{};
  Size total{};

 private:
  static Size aligned(const Size& count) {
    if constexpr (std::integral<Size>) {
      return (count + 3) / 4 * 4;
    } else {
      return round_up(count, 4);
    }
  }
};

/// The parts of one matrix's record, and what is given with it.
struct Record {
  char* matrix;
  char* values;
  char* left;
  char* right;
  std::int32_t* status;
  const char* given;
  const std::int32_t* pivots;
};

/// Generated code writes this word by word.
struct LibraryCall {
  std::int64_t routine_number;
  std::int64_t type_number;  ///< a `dtype`, which may be complex
  std::int64_t batches;
  std::int64_t rows;
  std::int64_t columns;
  char* records;
  const char* given;
  const std::int32_t* pivots;

  [[nodiscard]] Routine routine() const { return static_cast<Routine>(routine_number); }
  [[nodiscard]] dtype type() const { return static_cast<dtype>(type_number); }
  [[nodiscard]] bool is_empty() const { return batches == 0 || rows == 0 || columns == 0; }

  [[nodiscard]] bool is_too_large() const {
    const std::int64_t width = solves(routine()) ? rows : columns;
    return rows > most_matrix_elements || columns > INT32_MAX ||
           rows * width > most_matrix_elements;
  }

  [[nodiscard]] Record record(std::int64_t batch) const {
    const RecordLayout<std::int64_t> layout(routine(), rows, columns, is_complex(type()) ? 2 : 1);
    const std::int64_t real = itemsize(real_dtype(type()));
    char* first = records + (batch * layout.total * real);
    const std::int64_t each = solves(routine()) ? rows * rows : columns;
    return {first,
            first + (layout.values * real),
            first + (layout.left * real),
            first + (layout.right * real),
            reinterpret_cast<std::int32_t*>(first + (layout.status * real)),
            given != nullptr ? given + (batch * each * itemsize(type())) : nullptr,
            pivots != nullptr ? pivots + (batch * rows) : nullptr};
  }
};

}  // namespace jit::runtime
