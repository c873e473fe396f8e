// A routine's four functions differ only in what their pointers point to, so each is called through
// the declaration of the one for float64.
#include "runtime/cuda/solver_call.h"

#include <array>
#include <cstdio>
#include <cstdlib>

#define JIT_PLAIN(name) \
  Function<decltype(&cusolverDn##name)> { "", #name }
#define JIT_TYPED(name, if_complex)                                    \
  Function<decltype(&cusolverDnD##name)> {                             \
    letter(), std::array{#name, #if_complex}[is_complex(call_.type())] \
  }

namespace jit::runtime::cuda {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

template <class Pointer>
struct Function {
  const char* letter;
  const char* name;
};

double* numbers(const char* first) { return reinterpret_cast<double*>(const_cast<char*>(first)); }

cusolverEigMode_t job(bool has_vectors) {
  return has_vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

class Batch {
 public:
  Batch(SolverHost& host, cusolverDnHandle_t& handle, const LibraryCall& call)
      : host_(host),
        handle_(handle),
        call_(call),
        m_(static_cast<int>(call.rows)),
        n_(static_cast<int>(call.columns)) {}

  void run(cudaStream_t stream) {
    if (handle_ == nullptr) attempt(JIT_PLAIN(Create), &handle_);
    attempt(JIT_PLAIN(SetStream), handle_, stream);
    switch (call_.routine()) {
      case Routine::cholesky: cholesky(); break;
      case Routine::lu: lu(); break;
      case Routine::solve:
      case Routine::solve_upper: solve(CUBLAS_OP_N); break;
      case Routine::solve_transposed:
      case Routine::solve_upper_transposed: solve(CUBLAS_OP_T); break;
      case Routine::reflectors: reflectors(); break;
      case Routine::orthogonal: orthogonal(); break;
      case Routine::eigvalsh:
      case Routine::eigh: hermitian_eigenproblem(job(call_.routine() == Routine::eigh)); break;
      case Routine::svdvals:
      case Routine::svd:
      case Routine::complete_svd: singular_values(job(call_.routine() != Routine::svdvals)); break;
      case Routine::eig: eigenproblem(); break;
    }
  }

 private:
  [[nodiscard]] const char* letter() const {
    if (is_complex(call_.type())) return call_.type() == complex64 ? "C" : "Z";
    return call_.type() == float32 ? "S" : "D";
  }

  template <class Pointer, class... Arguments>
  void invoke(Function<Pointer> function, Arguments... arguments) {
    std::array<char, 64> name{};
    std::snprintf(name.data(), name.size(), "cusolverDn%s%s", function.letter, function.name);
    const auto found = reinterpret_cast<Pointer>(host_.symbol(name.data()));
    const int status = found != nullptr ? found(arguments...) : CUSOLVER_STATUS_SUCCESS;
    if (status != CUSOLVER_STATUS_SUCCESS) host_.refused(name.data(), status);
    has_failed_ |= found == nullptr || status != CUSOLVER_STATUS_SUCCESS;
  }

  template <class... Arguments>
  void attempt(Arguments... arguments) {
    if (!has_failed_) invoke(arguments...);
  }

  void allocate(std::int64_t bytes) {
    if (!has_failed_) work_ = static_cast<double*>(host_.workspace(bytes));
    has_failed_ |= work_ == nullptr;
  }

  /// Gets the workspace that `count_` asks for, and then visits each record.
  template <class Visit>
  void each(const Visit& visit) {
    if (work_ == nullptr) allocate((std::int64_t{count_} + 1) * itemsize(call_.type()));
    for (std::int64_t i = 0; i < call_.batches && !has_failed_; ++i) visit(call_.record(i));
  }

  void cholesky() {
    attempt(JIT_TYPED(potrf_bufferSize, potrf_bufferSize), handle_, lower, n_,
            numbers(first_.matrix), n_, &count_);
    each([&](const Record& record) {
      attempt(JIT_TYPED(potrf, potrf), handle_, lower, n_, numbers(record.matrix), n_, work_,
              count_, record.status);
    });
  }

  void lu() {
    attempt(JIT_TYPED(getrf_bufferSize, getrf_bufferSize), handle_, m_, n_, numbers(first_.matrix),
            m_, &count_);
    each([&](const Record& record) {
      attempt(JIT_TYPED(getrf, getrf), handle_, m_, n_, numbers(record.matrix), m_, work_,
              reinterpret_cast<int*>(record.values), record.status);
    });
  }

  void solve(cublasOperation_t form) {
    each([&](const Record& record) {
      attempt(JIT_TYPED(getrs, getrs), handle_, form, m_, n_, numbers(record.given), m_,
              record.pivots, numbers(record.matrix), m_, record.status);
    });
  }

  void reflectors() {
    attempt(JIT_TYPED(geqrf_bufferSize, geqrf_bufferSize), handle_, m_, n_, numbers(first_.matrix),
            m_, &count_);
    each([&](const Record& record) {
      attempt(JIT_TYPED(geqrf, geqrf), handle_, m_, n_, numbers(record.matrix), m_,
              numbers(record.values), work_, count_, record.status);
    });
  }

  void orthogonal() {
    attempt(JIT_TYPED(orgqr_bufferSize, ungqr_bufferSize), handle_, m_, n_, n_,
            numbers(first_.matrix), m_, numbers(first_.given), &count_);
    each([&](const Record& record) {
      attempt(JIT_TYPED(orgqr, ungqr), handle_, m_, n_, n_, numbers(record.matrix), m_,
              numbers(record.given), work_, count_, record.status);
    });
  }

  void hermitian_eigenproblem(cusolverEigMode_t wanted) {
    attempt(JIT_TYPED(syevd_bufferSize, heevd_bufferSize), handle_, wanted, lower, n_,
            numbers(first_.matrix), n_, numbers(first_.values), &count_);
    each([&](const Record& record) {
      attempt(JIT_TYPED(syevd, heevd), handle_, wanted, lower, n_, numbers(record.matrix), n_,
              numbers(record.values), work_, count_, record.status);
    });
  }

  /// Unlike gesvd, this takes wide matrices too.
  void singular_values(cusolverEigMode_t wanted) {
    const int is_thin = call_.routine() == Routine::complete_svd ? 0 : 1;
    gesvdjInfo_t settings = nullptr;
    attempt(JIT_PLAIN(CreateGesvdjInfo), &settings);
    const auto with = [&](auto function, const Record& record, auto... rest) {
      attempt(function, handle_, wanted, is_thin, m_, n_, numbers(record.matrix), m_,
              numbers(record.values), numbers(record.left), m_, numbers(record.right), n_, rest...,
              settings);
    };
    with(JIT_TYPED(gesvdj_bufferSize, gesvdj_bufferSize), first_, &count_);
    each([&](const Record& record) {
      with(JIT_TYPED(gesvdj, gesvdj), record, work_, count_, record.status);
    });
    if (settings != nullptr) invoke(JIT_PLAIN(DestroyGesvdjInfo), settings);
  }

  void eigenproblem() {
#if CUSOLVER_VERSION >= 11701
    const bool is_single = real_dtype(call_.type()) == float32;
    const cudaDataType real = is_single ? CUDA_R_32F : CUDA_R_64F;
    const cudaDataType paired = is_single ? CUDA_C_32F : CUDA_C_64F;
    const cudaDataType type = is_complex(call_.type()) ? paired : real;
    cusolverDnParams_t settings = nullptr;
    attempt(JIT_PLAIN(CreateParams), &settings);
    const auto with = [&](auto function, const Record& record, auto... rest) {
      attempt(function, handle_, settings, job(false), job(true), n_, type, record.matrix, n_, type,
              record.values, type, nullptr, 1, type, record.right, n_, type, rest...);
    };
    std::size_t gpu_bytes = 0;
    std::size_t cpu_bytes = 0;
    with(JIT_PLAIN(Xgeev_bufferSize), first_, &gpu_bytes, &cpu_bytes);
    allocate(static_cast<std::int64_t>(gpu_bytes) + 1);
    void* on_cpu = std::malloc(cpu_bytes + 1);
    if (on_cpu == nullptr) host_.refused("malloc", CUSOLVER_STATUS_ALLOC_FAILED);
    has_failed_ |= on_cpu == nullptr;
    each([&](const Record& record) {
      with(JIT_PLAIN(Xgeev), record, work_, gpu_bytes, on_cpu, cpu_bytes, record.status);
    });
    std::free(on_cpu);
    if (settings != nullptr) invoke(JIT_PLAIN(DestroyParams), settings);
#else
    host_.refused("cusolverDnXgeev, of CUDA 12.6.2", CUSOLVER_STATUS_NOT_SUPPORTED);
#endif
  }

  SolverHost& host_;
  cusolverDnHandle_t& handle_;
  const LibraryCall& call_;
  Record first_ = call_.record(0);
  int m_;
  int n_;
  int count_ = 0;
  double* work_ = nullptr;
  bool has_failed_ = false;
};

}  // namespace

void call_solver(SolverHost& host, cusolverDnHandle_t& handle, cudaStream_t stream,
                 const LibraryCall& call) {
  Batch(host, handle, call).run(stream);
}

}  // namespace jit::runtime::cuda
