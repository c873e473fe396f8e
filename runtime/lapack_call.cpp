#include "runtime/lapack_call.h"

#include <pthread.h>

#include <cstring>

namespace jit::runtime {
namespace {

constexpr std::int64_t columns_in_a_task = 128;
constexpr std::int64_t parallel_steps = 1 << 17;
constexpr std::int64_t steps_in_a_call = 1 << 11;
constexpr std::int64_t workspace_alignment = 64;

enum class Family : std::uint8_t { potrf, getrf, getrs, trsm, geqrf, orgqr, syevd, gesdd, geev };

template <class T>
const void* by_reference(const T& argument) {
  if constexpr (std::is_pointer_v<std::decay_t<T>>) {
    return argument;
  } else {
    return &argument;
  }
}

/// One of a routine's workspaces. With a count of -1, the routine only writes its need there.
struct Workspace {
  char* first;
  std::int32_t count;
};

struct Workspaces {
  Workspace numbers;
  Workspace reals;  ///< only for complex matrices
  Workspace integers;
};

class Batch {
 public:
  Batch(const Lapack& lapack, const LibraryCall& call)
      : lapack_(lapack),
        call_(call),
        m_(static_cast<std::int32_t>(call.rows)),
        n_(static_cast<std::int32_t>(call.columns)),
        k_(std::min(m_, n_)),
        is_complex_(is_complex(call.type())),
        real_bytes_(itemsize(real_dtype(call.type()))),
        parts_(solves(call.routine()) ? (call.columns + columns_in_a_task - 1) / columns_in_a_task
                                      : 1) {}

  Status run(Host& host, bool may_share) {
    if (call_.routine() >= Routine::reflectors) size_workspaces();
    const std::int64_t depth = solves(call_.routine()) ? m_ : k_;
    const std::int64_t steps = (call_.rows * call_.columns * depth) + steps_in_a_call;
    const auto task = [](const void* batch, std::int64_t begin, std::int64_t end, void* scratch) {
      for (std::int64_t i = begin; i < end; ++i)
        static_cast<const Batch*>(batch)->run_task(i, static_cast<char*>(scratch));
    };
    return host.run_tasks(&host, task, this, call_.batches * parts_, starts_.back(),
                          may_share && call_.batches > parallel_steps / steps ? 1 : 0);
  }

 private:
  /// Fortran takes every argument by reference, and then the length of each letter.
  template <class... Arguments>
  void fortran(Family family, const Arguments&... arguments) const {
    const int column = static_cast<int>(call_.type()) - static_cast<int>(float32);
    using Function = void (*)(decltype(by_reference(arguments))..., std::size_t, std::size_t,
                              std::size_t, std::size_t);
    reinterpret_cast<Function>(lapack_.functions[(4 * static_cast<int>(family)) + column])(
        by_reference(arguments)..., 1, 1, 1, 1);
  }

  /// A float32 may have rounded the count down.
  [[nodiscard]] std::int64_t count_at(const char* answer) const {
    double wide = 0;
    float narrow = 0;
    std::memcpy(&wide, answer, sizeof wide);
    std::memcpy(&narrow, answer, sizeof narrow);
    return static_cast<std::int64_t>(real_bytes_ == sizeof wide ? wide : narrow * (1 + 0x1p-22)) +
           1;
  }

  void size_workspaces() {
    alignas(16) std::array<char, 16> numbers{};
    alignas(16) std::array<char, 16> reals{};
    std::int32_t integers = 0;
    decompose(call_.record(0),
              {{numbers.data(), -1}, {reals.data(), -1}, {reinterpret_cast<char*>(&integers), -1}});
    std::array<std::int64_t, 3> counts{count_at(numbers.data()), count_at(reals.data()), integers};
    // gesdd and geev do not say what they need of the other two.
    const std::int64_t k = k_;
    if (call_.routine() == Routine::eig) {
      counts[1] = 2 * k;
    } else if (call_.routine() >= Routine::svdvals) {
      const std::int64_t for_vectors =
          std::max(5 * k, (2 * std::int64_t{std::max(m_, n_)}) + (2 * k));
      counts[1] = k * (7 + (call_.routine() == Routine::svdvals ? 0 : for_vectors));
      counts[2] = 8 * k;
    }
    const std::array<std::int64_t, 3> widths{itemsize(call_.type()), is_complex_ ? real_bytes_ : 0,
                                             sizeof integers};
    for (std::size_t i = 0; i < counts.size(); ++i) {
      counts_[i] = static_cast<std::int32_t>(std::clamp<std::int64_t>(counts[i], 1, INT32_MAX));
      starts_[i + 1] =
          (starts_[i] + (counts_[i] * widths[i]) + workspace_alignment) & -workspace_alignment;
    }
  }

  void run_task(std::int64_t task, char* scratch) const {
    const Record record = call_.record(task / parts_);
    if (solves(call_.routine())) {
      solve(record, task % parts_ * columns_in_a_task);
    } else {
      decompose(record, {{scratch + starts_[0], counts_[0]},
                         {scratch + starts_[1], counts_[1]},
                         {scratch + starts_[2], counts_[2]}});
    }
  }

  void solve(const Record& record, std::int64_t first) const {
    const auto count = static_cast<std::int32_t>(std::min(columns_in_a_task, n_ - first));
    char* sides = record.matrix + (first * m_ * itemsize(call_.type()));
    const Routine routine = call_.routine();
    const char* form = routine == Routine::solve || routine == Routine::solve_upper ? "N" : "T";
    if (routine < Routine::solve_upper) {
      std::int32_t status = 0;
      fortran(Family::getrs, form, m_, count, record.given, m_, record.pivots, sides, m_, &status);
      return;
    }
    const std::array<float, 2> narrow_one{1, 0};
    const std::array<double, 2> wide_one{1, 0};
    const void* one =
        real_bytes_ == sizeof(float) ? by_reference(narrow_one) : by_reference(wide_one);
    fortran(Family::trsm, "L", "U", form, "N", m_, count, one, record.given, m_, sides, m_);
  }

  void decompose(const Record& record, const Workspaces& work) const {
    const auto& [a, values, left, right, status, given, pivots] = record;
    const auto [numbers, count] = work.numbers;
    switch (call_.routine()) {
      case Routine::cholesky: fortran(Family::potrf, "L", n_, a, n_, status); break;
      case Routine::lu: fortran(Family::getrf, m_, n_, a, m_, values, status); break;
      case Routine::reflectors:
        fortran(Family::geqrf, m_, n_, a, m_, values, numbers, count, status);
        break;
      case Routine::orthogonal:
        fortran(Family::orgqr, m_, n_, n_, a, m_, given, numbers, count, status);
        break;
      case Routine::eigvalsh: hermitian_eigenproblem("N", record, work); break;
      case Routine::eigh: hermitian_eigenproblem("V", record, work); break;
      case Routine::svdvals: singular_values("N", record, k_, work); break;
      case Routine::svd: singular_values("S", record, k_, work); break;
      case Routine::complete_svd: singular_values("A", record, n_, work); break;
      default: eigenproblem(record, work);
    }
  }

  void hermitian_eigenproblem(const char* job, const Record& record, const Workspaces& work) const {
    const auto with = [&](const auto&... reals) {
      fortran(Family::syevd, job, "L", n_, record.matrix, n_, record.values, work.numbers.first,
              work.numbers.count, reals..., work.integers.first, work.integers.count,
              record.status);
    };
    is_complex_ ? with(work.reals.first, work.reals.count) : with();
  }

  void singular_values(const char* job, const Record& record, std::int32_t right_rows,
                       const Workspaces& work) const {
    const auto with = [&](const auto&... reals) {
      fortran(Family::gesdd, job, m_, n_, record.matrix, m_, record.values, record.left, m_,
              record.right, right_rows, work.numbers.first, work.numbers.count, reals...,
              work.integers.first, record.status);
    };
    is_complex_ ? with(work.reals.first) : with();
  }

  void eigenproblem(const Record& record, const Workspaces& work) const {
    const auto& [a, values, left, right, status, given, pivots] = record;
    const auto [numbers, count] = work.numbers;
    if (is_complex_) {
      fortran(Family::geev, "N", "V", n_, a, n_, values, left, 1, right, n_, numbers, count,
              work.reals.first, status);
    } else {
      fortran(Family::geev, "N", "V", n_, a, n_, values, values + (n_ * real_bytes_), left, 1,
              right, n_, numbers, count, status);
    }
  }

  const Lapack& lapack_;
  const LibraryCall& call_;
  std::int32_t m_;
  std::int32_t n_;
  std::int32_t k_;
  bool is_complex_;
  std::int64_t real_bytes_;
  std::int64_t parts_;  ///< the tasks of one matrix
  std::array<std::int32_t, 3> counts_{};
  std::array<std::int64_t, 4> starts_{};  ///< of the workspaces in a thread's scratch space
};

}  // namespace

Status call_lapack(const Lapack& lapack, Host& host, const LibraryCall& call) {
  if (call.is_empty()) return Status::success;
  if (lapack.has_threads == nullptr || lapack.has_threads() != 0)
    return Batch(lapack, call).run(host, true);
  static constinit pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&mutex);
  const Status status = Batch(lapack, call).run(host, false);
  pthread_mutex_unlock(&mutex);
  return status;
}

}  // namespace jit::runtime
