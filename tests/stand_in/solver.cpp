// The entry points of cuSOLVER, for dense matrices. They check their arguments as its manual does,
// and have LAPACK do the arithmetic.
#include <cstring>

#include "runtime/lapack.h"
#include "tests/stand_in/state.h"

#pragma GCC visibility push(default)
#include <cusolverDn.h>
#pragma GCC visibility pop

using namespace stand_in;
using jit::dtype;
using jit::runtime::Routine;

namespace {

constexpr int wanted_elements = 40;  // of workspace, so that a caller must supply it

struct Library {
  int device;
  CUstream stream = nullptr;
};

/// One call, with the addresses that it has on the device.
struct Problem {
  Routine routine;
  dtype type;
  std::int64_t rows;
  std::int64_t columns;
  void* matrix;
  int* status;
  void* values = nullptr;
  void* left = nullptr;
  void* right = nullptr;
  const void* given = nullptr;
  const int* pivots = nullptr;
};

cusolverStatus_t enter_solver(const char* name, const Work& body) {
  const CUresult result = enter(name, body);
  if (result == CUDA_SUCCESS) return CUSOLVER_STATUS_SUCCESS;
  return result == CUDA_ERROR_INVALID_VALUE ? CUSOLVER_STATUS_INVALID_VALUE
                                            : CUSOLVER_STATUS_EXECUTION_FAILED;
}

class Run {
 public:
  Run(const Problem& problem, int device) : problem_(problem), device_(device) {}

  void operator()() const {
    const auto& [routine, type, rows, columns, matrix, status, values, left, right, given, pivots] =
        problem_;
    const std::int64_t size = itemsize(type), fewer = std::min(rows, columns);
    const jit::runtime::RecordLayout<std::int64_t> layout(routine, rows, columns,
                                                          is_complex(type) ? 2 : 1);
    std::vector<double> memory(layout.total);
    const jit::runtime::LibraryCall call{
        static_cast<std::int64_t>(routine),
        static_cast<std::int64_t>(type),
        1,
        rows,
        columns,
        reinterpret_cast<char*>(memory.data()),
        at(given, (solves(routine) ? rows * rows : columns) * size),
        reinterpret_cast<const int*>(at(pivots, rows * 4))};
    const jit::runtime::Record record = call.record(0);
    std::memcpy(record.matrix, at(matrix, rows * columns * size), rows * columns * size);
    jit::runtime::Host host{};
    host.run_tasks = [](jit::runtime::Host*, jit::runtime::TaskFunction task, const void* frame,
                        std::int64_t tasks, std::int64_t bytes, std::int64_t) {
      task(frame, 0, tasks, std::vector<double>((bytes / 8) + 1).data());
      return jit::runtime::Status::success;
    };
    call_lapack(jit::runtime::lapack(), host, call);

    give(matrix, record.matrix, rows * columns * size);
    give(status, record.status, 4);
    give(values, record.values, fewer * value_bytes());
    if (routine == Routine::svdvals) return;
    const bool is_complete = routine == Routine::complete_svd;
    const std::int64_t vectors = is_complete ? columns : fewer;
    give(left, record.left, rows * (is_complete ? rows : fewer) * size);
    give(right, record.right, columns * vectors * size);
    if (left != nullptr) give_adjoint(record.right, vectors);
  }

 private:
  [[nodiscard]] char* at(const void* address, std::int64_t bytes) const {
    if (address == nullptr) return nullptr;
    return reinterpret_cast<char*>(
        device_memory().find(device_, std::bit_cast<Word>(address), bytes));
  }

  void give(void* to, const void* from, std::int64_t bytes) const {
    if (to != nullptr) std::memcpy(at(to, bytes), from, bytes);
  }

  [[nodiscard]] std::int64_t value_bytes() const {
    switch (problem_.routine) {
      case Routine::lu: return 4;
      case Routine::reflectors: return itemsize(problem_.type);
      case Routine::eig: return itemsize(complex_dtype(problem_.type));
      default: return itemsize(real_dtype(problem_.type));
    }
  }

  /// gesvdj gives V, where LAPACK gives its adjoint.
  void give_adjoint(const char* vh, std::int64_t vectors) const {
    const std::int64_t size = itemsize(problem_.type), n = problem_.columns;
    char* v = at(problem_.right, n * vectors * size);
    for (std::int64_t i = 0; i < n * vectors; ++i) {
      std::memcpy(v + (i * size), vh + (((i % n * vectors) + (i / n)) * size), size);
      if (is_complex(problem_.type)) v[((i + 1) * size) - 1] ^= '\x80';
    }
  }

  Problem problem_;
  int device_;
};

/// `are_options_known`: whether the rest of the call is of the one form that is imitated.
cusolverStatus_t run(const char* name, cusolverDnHandle_t handle, const Problem& problem,
                     bool are_options_known, const void* work,
                     std::int64_t elements = wanted_elements) {
  return enter_solver(name, [&] {
    const auto& [device, stream] = *reinterpret_cast<const Library*>(handle);
    require(device == current_device(), "a handle of another device");
    require(problem.rows > 0 && problem.columns > 0 && problem.status != nullptr,
            "an empty matrix, or no status");
    require(are_options_known, "a matrix that is not dense, or an option that the stand-in lacks");
    require(std::bit_cast<Word>(problem.matrix) % itemsize(problem.type) == 0,
            "misaligned: the matrix");
    require(elements >= wanted_elements, "too small a workspace");
    if (!solves(problem.routine))
      device_memory().find(device, std::bit_cast<Word>(work),
                           Word{wanted_elements} * itemsize(problem.type));
    submit(stream, Run(problem, device));
  });
}

cusolverStatus_t want_workspace(int* count) {
  *count = wanted_elements;
  return CUSOLVER_STATUS_SUCCESS;
}

template <class Handle>
cusolverStatus_t create(Handle* handle) {
  *handle = reinterpret_cast<Handle>(new int());
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t destroy(void* handle) {
  delete static_cast<int*>(handle);
  return CUSOLVER_STATUS_SUCCESS;
}

Routine svd_for(cusolverEigMode_t job, int is_thin) {
  if (job == CUSOLVER_EIG_MODE_NOVECTOR) return Routine::svdvals;
  return is_thin != 0 ? Routine::svd : Routine::complete_svd;
}

using Handle = cusolverDnHandle_t;
using Job = cusolverEigMode_t;
constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter,
// readability-inconsistent-declaration-parameter-name)
cusolverStatus_t cusolverDnCreate(Handle* handle) {
  return enter_solver(__func__,
                      [&] { *handle = reinterpret_cast<Handle>(new Library{current_device()}); });
}

cusolverStatus_t cusolverDnSetStream(Handle handle, cudaStream_t stream) {
  reinterpret_cast<Library*>(handle)->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateGesvdjInfo(gesvdjInfo_t* info) { return create(info); }
cusolverStatus_t cusolverDnDestroyGesvdjInfo(gesvdjInfo_t info) { return destroy(info); }
cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* params) { return create(params); }
cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t params) { return destroy(params); }

#define DEFINE_ROUTINES(X, T, Real, type, orgqr, syevd)                                            \
  cusolverStatus_t cusolverDn##X##potrf_bufferSize(Handle, cublasFillMode_t, int, T*, int,         \
                                                   int* count) {                                   \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##potrf(Handle h, cublasFillMode_t part, int n, T* a, int lda,     \
                                        T* work, int count, int* status) {                         \
    return run(__func__, h, {Routine::cholesky, type, n, n, a, status}, part == lower && lda == n, \
               work, count);                                                                       \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##getrf_bufferSize(Handle, int, int, T*, int, int* count) {        \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##getrf(Handle h, int m, int n, T* a, int lda, T* work,            \
                                        int* pivots, int* status) {                                \
    return run(__func__, h, {Routine::lu, type, m, n, a, status, pivots}, lda == m && pivots,      \
               work);                                                                              \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##getrs(Handle h, cublasOperation_t form, int n, int sides,        \
                                        const T* a, int lda, const int* pivots, T* b, int ldb,     \
                                        int* status) {                                             \
    return run(__func__, h,                                                                        \
               {form == CUBLAS_OP_N ? Routine::solve : Routine::solve_transposed,                  \
                type,                                                                              \
                n,                                                                                 \
                sides,                                                                             \
                b,                                                                                 \
                status,                                                                            \
                {},                                                                                \
                {},                                                                                \
                {},                                                                                \
                a,                                                                                 \
                pivots},                                                                           \
               form != CUBLAS_OP_C && lda == n && ldb == n && pivots, nullptr);                    \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##geqrf_bufferSize(Handle, int, int, T*, int, int* count) {        \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##geqrf(Handle h, int m, int n, T* a, int lda, T* scales, T* work, \
                                        int count, int* status) {                                  \
    return run(__func__, h, {Routine::reflectors, type, m, n, a, status, scales}, lda == m, work,  \
               count);                                                                             \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##orgqr##_bufferSize(Handle, int, int, int, const T*, int,         \
                                                     const T*, int* count) {                       \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##orgqr(Handle h, int m, int n, int k, T* a, int lda,              \
                                        const T* scales, T* work, int count, int* status) {        \
    return run(__func__, h, {Routine::orthogonal, type, m, n, a, status, {}, {}, {}, scales},      \
               lda == m && k == n && n <= m, work, count);                                         \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##syevd##_bufferSize(Handle, Job, cublasFillMode_t, int, const T*, \
                                                     int, const Real*, int* count) {               \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##syevd(Handle h, Job job, cublasFillMode_t part, int n, T* a,     \
                                        int lda, Real* values, T* work, int count, int* status) {  \
    return run(__func__, h,                                                                        \
               {job == CUSOLVER_EIG_MODE_VECTOR ? Routine::eigh : Routine::eigvalsh, type, n, n,   \
                a, status, values},                                                                \
               part == lower && lda == n, work, count);                                            \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##gesvdj_bufferSize(Handle, Job, int, int, int, const T*, int,     \
                                                    const Real*, const T*, int, const T*, int,     \
                                                    int* count, gesvdjInfo_t) {                    \
    return want_workspace(count);                                                                  \
  }                                                                                                \
  cusolverStatus_t cusolverDn##X##gesvdj(Handle h, Job job, int is_thin, int m, int n, T* a,       \
                                         int lda, Real* values, T* u, int ldu, T* v, int ldv,      \
                                         T* work, int count, int* status, gesvdjInfo_t settings) { \
    return run(__func__, h, {svd_for(job, is_thin), type, m, n, a, status, values, u, v},          \
               lda == m && ldu == m && ldv == n && settings, work, count);                         \
  }

DEFINE_ROUTINES(S, float, float, jit::float32, orgqr, syevd)
DEFINE_ROUTINES(D, double, double, jit::float64, orgqr, syevd)
DEFINE_ROUTINES(C, cuComplex, float, jit::complex64, ungqr, heevd)
DEFINE_ROUTINES(Z, cuDoubleComplex, double, jit::complex128, ungqr, heevd)

cusolverStatus_t cusolverDnXgeev_bufferSize(Handle, cusolverDnParams_t, Job, Job, int64_t,
                                            cudaDataType, const void*, int64_t, cudaDataType,
                                            const void*, cudaDataType, const void*, int64_t,
                                            cudaDataType, const void*, int64_t, cudaDataType,
                                            size_t* on_device, size_t* on_host) {
  *on_device = *on_host = wanted_elements * sizeof(cuDoubleComplex);
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnXgeev(Handle h, cusolverDnParams_t settings, Job left, Job right,
                                 int64_t n, cudaDataType of_a, void* a, int64_t lda,
                                 cudaDataType of_values, void* values, cudaDataType, void*, int64_t,
                                 cudaDataType of_vectors, void* vectors, int64_t ldv,
                                 cudaDataType computed, void* work, size_t bytes, void* on_host,
                                 size_t host_bytes, int* status) {
  const dtype real = of_a == CUDA_R_32F || of_a == CUDA_C_32F ? jit::float32 : jit::float64;
  const dtype type = of_a == CUDA_C_32F || of_a == CUDA_C_64F ? complex_dtype(real) : real;
  std::memset(on_host, poison_byte, host_bytes);
  return run(__func__, h, {Routine::eig, type, n, n, a, status, values, {}, vectors},
             settings && left == CUSOLVER_EIG_MODE_NOVECTOR && right == CUSOLVER_EIG_MODE_VECTOR &&
                 lda == n && ldv == n && of_values == of_a && of_vectors == of_a &&
                 computed == of_a,
             work, static_cast<std::int64_t>(bytes / sizeof(cuDoubleComplex)));
}
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter,
// readability-inconsistent-declaration-parameter-name)
