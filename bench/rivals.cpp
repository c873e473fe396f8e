// Eigen's and OpenBLAS's side of some rows: peers that pay nothing for Python. As the others do,
// they allocate each result. OpenBLAS is the copy inside NumPy, which OPENBLAS_LIBRARY names: it
// knows newer processors than a distribution's does.
#include <dlfcn.h>

#include <Eigen/Core>
#include <Eigen/LU>

#include "examples/kalman_filter.h"
#include "workload.h"

namespace {

using jit::array;

template <class T>
using Vector = Eigen::Array<T, Eigen::Dynamic, 1>;

template <class F>
Call of_a_rival(const F& f) {
  return {[=] {
            const auto result = f();
            return Arrays{jit::asarray(std::span(result.data(), result.size()))};
          },
          [=](benchmark::State& state) {
            for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(f());
          }};
}

Call eigen_sigmoid(const Arrays& in) {
  const Vector<float> x = Vector<float>::Map(in.at(0).span<float>().data(), in.at(0).size());
  return of_a_rival([x]() -> Vector<float> { return 1 / (1 + (-x).exp()); });
}

/// The filter of examples/kalman_filter.h, in matrices of fixed size and with Jacobians by hand.
struct EigenFilter {
  using Matrix6 = Eigen::Matrix<double, 6, 6>;
  using Matrix3 = Eigen::Matrix3d;

  void step(const Eigen::Vector3d& measured) {
    constexpr double dt = kalman::time_step;
    const Eigen::Vector3d velocity = mean.tail<3>();
    const double speed = velocity.norm();
    const Matrix3 one = Matrix3::Identity();
    const Matrix3 slowing =
        one - dt * kalman::drag * (speed * one + velocity * velocity.transpose() / speed);
    Matrix6 f;
    f << (1 - dt * dt) * one, dt * slowing, -dt * one, slowing;
    mean.tail<3>() -= dt * (mean.head<3>() + kalman::drag * speed * velocity);
    mean.head<3>() += dt * mean.tail<3>();
    covariance = f * covariance * f.transpose() + kalman::process_variance * Matrix6::Identity();

    const Matrix3 offsets = mean.head<3>().transpose().replicate<3, 1>() - 10 * one;
    const Eigen::Vector3d distances = offsets.rowwise().norm();
    Eigen::Matrix<double, 3, 6> h;
    h << distances.cwiseInverse().asDiagonal() * offsets, Matrix3::Zero();
    const Eigen::Matrix<double, 3, 6> shared = h * covariance;
    // At this size Eigen inverts by cofactors, with no pivots to choose.
    const Matrix3 inverse = (shared * h.transpose() + kalman::sensor_variance * one).inverse();
    const Eigen::Matrix<double, 6, 3> gain = (inverse * shared).transpose();
    const Matrix6 narrowed = covariance - gain * shared;
    mean += gain * (measured - distances);
    covariance = (narrowed + narrowed.transpose()) / 2;
  }

  Eigen::Matrix<double, 6, 1> mean;
  Matrix6 covariance = Matrix6::Identity();
};

Call eigen_kalman(const Arrays& in) {
  const auto run = [in] {
    EigenFilter filter{Eigen::Matrix<double, 6, 1>(in.at(0).span<double>().data())};
    const std::span measurements = in.at(1).span<double>();
    for (std::size_t i = 0; i < measurements.size(); i += 3)
      filter.step(Eigen::Vector3d(&measurements[i]));
    return filter;
  };
  return {[=] {
            const EigenFilter last = run();
            return Arrays{jit::asarray(std::span(last.mean.data(), 6)),
                          jit::asarray(std::span(last.covariance.data(), 36))};
          },
          [=](benchmark::State& state) {
            for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(run());
          }};
}

// CBLAS, with 64-bit sizes.
using Size = std::int64_t;
constexpr int row_major = 101;
constexpr int flag(bool is_transposed) { return is_transposed ? 112 : 111; }
template <class T>
using Gemm = void(int, int, int, Size, Size, Size, T, const T*, Size, const T*, Size, T, T*, Size);
template <class T>
using Gemv = void(int, int, Size, Size, T, const T*, Size, const T*, Size, T, T*, Size);

template <class Function, class T>
Function* from_openblas(std::string_view name) {
  const char* path = std::getenv("OPENBLAS_LIBRARY");
  void* library = path != nullptr ? dlopen(path, RTLD_NOW) : nullptr;
  const std::string symbol = fmt::format("scipy_cblas_{}{}64_", sizeof(T) == 4 ? 's' : 'd', name);
  void* function = library != nullptr ? dlsym(library, symbol.c_str()) : nullptr;
  if (function == nullptr)
    throw std::runtime_error(fmt::format("OPENBLAS_LIBRARY names no library with {}", symbol));
  return reinterpret_cast<Function*>(function);
}

/// The matrix, transposed or not, times a vector.
template <class T>
Call matrix_vector(const array& matrix, bool is_transposed, const array& vector) {
  const Size rows = matrix.shape()[0], columns = matrix.shape()[1];
  return of_a_rival([=, gemv = from_openblas<Gemv<T>, T>("gemv"), a = matrix.span<T>().data(),
                     x = vector.span<T>().data(), alive = Arrays{matrix, vector}] {
    Vector<T> y(is_transposed ? columns : rows);
    gemv(row_major, flag(is_transposed), rows, columns, 1, a, columns, x, 1, 0, y.data(), 1);
    return y;
  });
}

template <class T>
Call product(const array& left, bool left_is_transposed, const array& right,
             bool right_is_transposed) {
  if (right.ndim() == 1) return matrix_vector<T>(left, left_is_transposed, right);
  if (left.ndim() == 1) return matrix_vector<T>(right, !right_is_transposed, left);
  const auto size = [](const array& x, int from_end) { return x.shape()[x.ndim() - from_end]; };
  const Size m = size(left, left_is_transposed ? 1 : 2), k = size(left, left_is_transposed ? 2 : 1);
  const Size n = size(right, right_is_transposed ? 2 : 1), batches = left.size() / (m * k);
  return of_a_rival([=, gemm = from_openblas<Gemm<T>, T>("gemm"), a = left.span<T>().data(),
                     b = right.span<T>().data(), alive = Arrays{left, right}] {
    Vector<T> c(batches * m * n);
    for (Size i = 0; i < batches; ++i) {
      gemm(row_major, flag(left_is_transposed), flag(right_is_transposed), m, n, k, 1,
           a + (i * m * k), left_is_transposed ? m : k, b + (i * k * n),
           right_is_transposed ? k : n, 0, c.data() + (i * m * n), n);
    }
    return c;
  });
}

auto openblas(bool left_is_transposed, bool right_is_transposed) {
  return [=](const Arrays& in) {
    return (in.at(0).dtype() == jit::float32
                ? product<float>
                : product<double>)(in.at(0), left_is_transposed, in.at(1), right_is_transposed);
  };
}

}  // namespace

std::vector<Workloads> families() {
  return {{
      {"sigmoid", eigen_sigmoid},
      {"kalman", eigen_kalman},
      {"matmul", openblas(false, false)},
      {"matmul_tn", openblas(true, false)},
      {"matmul_nt", openblas(false, true)},
      {"matmul_tt", openblas(true, true)},
  }};
}
