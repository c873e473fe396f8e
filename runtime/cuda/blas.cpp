// cuBLAS is column-major, so it is asked for the transpose: resultᵀ = rightᵀ @ leftᵀ.
#include "runtime/cuda/blas.h"

#include <cublasLt.h>

#include <map>

#include <jit/dtype.h>

#include "runtime/cuda/blas_operand.h"
#include "runtime/cuda/functions.h"
#include "runtime/shared_library.h"

namespace jit::runtime::cuda {
namespace {

constexpr std::size_t most_plans = 1024;

/// All that the choice of an algorithm depends on.
struct Problem {
  std::array<Operand, 3> operands;  ///< right, left and result
  std::int64_t batches;
  cublasComputeType_t computation;
  auto operator<=>(const Problem&) const = default;
};

struct Plan {
  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation;
  std::array<std::shared_ptr<cublasLtMatrixLayoutOpaque_t>, 3> layouts;
  cublasLtMatmulAlgo_t algorithm;
};

struct Functions {
  SharedLibrary library{"cuda", fmt::format("libcublasLt.so.{}", CUBLAS_VER_MAJOR).c_str(),
                        "large matrix products need cuBLAS on the library path"};

  JIT_BLAS_FUNCTIONS;
};

class BlasLt final : public Blas {
 public:
  explicit BlasLt(Gpu& gpu) : workspace_(gpu.allocate(workspace_bytes)) {
    if (!workspace_) throw limit_error("cuda: out of memory for the workspace of matrix products");
    require(lt_.cublasLtCreate(&handle_));
  }

  void multiply(const Multiplication& command, CUstream stream) override {
    const auto& [left, right, result, batches, rows, columns, depth] = command.product;
    const bool is_double = type_of(left) == CUDA_R_64F;
    const bool is_rough = type_of(left) == CUDA_R_32F && command.accuracy == precision::tf32;
    const cublasComputeType_t single = is_rough ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    const Plan& plan =
        plan_for({{Operand(right, depth, columns), {left, rows, depth}, {result, rows, columns}},
                  batches,
                  is_double ? CUBLAS_COMPUTE_64F : single});

    const double one = 1;
    const float single_one = 1;
    const double zero = 0;  // and a float 0 too
    const auto& [a, b, c] = plan.layouts;
    require(lt_.cublasLtMatmul(
        handle_, plan.operation.get(), is_double ? static_cast<const void*>(&one) : &single_one,
        right.first, a.get(), left.first, b.get(), &zero, result.first, c.get(), result.first,
        c.get(), &plan.algorithm, workspace_.get(), workspace_bytes, stream));
  }

 private:
  void require(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    throw device_error(
        fmt::format("cuda: cannot multiply matrices: {}", lt_.cublasLtGetStatusString(status)));
  }

  template <class Setter, class Owner, class Attribute, class Value>
  void set(Setter setter, const Owner& owner, Attribute attribute, const Value& value) const {
    require(setter(owner.get(), attribute, &value, sizeof value));
  }

  const Plan& plan_for(const Problem& problem) {
    if (const auto found = plans_.find(problem); found != plans_.end()) return found->second;
    if (plans_.size() == most_plans) plans_.clear();
    Plan plan{describe(problem), {}, {}};
    for (std::size_t i = 0; i < plan.layouts.size(); ++i)
      plan.layouts.at(i) = describe(problem.operands.at(i), problem.batches);
    plan.algorithm = choose_algorithm(problem, plan);
    return plans_[problem] = plan;
  }

  [[nodiscard]] std::shared_ptr<cublasLtMatmulDescOpaque_t> describe(const Problem& problem) const {
    cublasLtMatmulDesc_t made = nullptr;
    require(lt_.cublasLtMatmulDescCreate(
        &made, problem.computation,
        problem.computation == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F));
    const std::shared_ptr<cublasLtMatmulDescOpaque_t> operation(made,
                                                                lt_.cublasLtMatmulDescDestroy);
    set_flips(problem.operands, [&](auto attribute, auto value) {
      set(lt_.cublasLtMatmulDescSetAttribute, operation, attribute, value);
    });
    return operation;
  }

  [[nodiscard]] std::shared_ptr<cublasLtMatrixLayoutOpaque_t> describe(const Operand& operand,
                                                                       std::int64_t batches) const {
    cublasLtMatrixLayout_t made = nullptr;
    require(lt_.cublasLtMatrixLayoutCreate(&made, operand.type, operand.height, operand.width,
                                           operand.leading));
    const std::shared_ptr<cublasLtMatrixLayoutOpaque_t> layout(made,
                                                               lt_.cublasLtMatrixLayoutDestroy);
    const auto setter = lt_.cublasLtMatrixLayoutSetAttribute;
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, static_cast<std::int32_t>(batches));
    set(setter, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, operand.batch_stride);
    return layout;
  }

  [[nodiscard]] cublasLtMatmulAlgo_t choose_algorithm(const Problem& problem,
                                                      const Plan& plan) const {
    cublasLtMatmulPreference_t made = nullptr;
    require(lt_.cublasLtMatmulPreferenceCreate(&made));
    const std::shared_ptr<cublasLtMatmulPreferenceOpaque_t> wishes(
        made, lt_.cublasLtMatmulPreferenceDestroy);
    set_wishes(problem.operands, [&](auto attribute, auto value) {
      set(lt_.cublasLtMatmulPreferenceSetAttribute, wishes, attribute, value);
    });

    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    const auto& [a, b, c] = plan.layouts;
    require(lt_.cublasLtMatmulAlgoGetHeuristic(handle_, plan.operation.get(), a.get(), b.get(),
                                               c.get(), c.get(), made, 1, &best, &found));
    require(found == 1 ? best.state : CUBLAS_STATUS_NOT_SUPPORTED);
    return best.algo;
  }

  Functions lt_;
  std::shared_ptr<void> workspace_;
  cublasLtHandle_t handle_ = nullptr;
  std::map<Problem, Plan> plans_;
};

}  // namespace

std::unique_ptr<Blas> open_blas(Gpu& gpu) { return std::make_unique<BlasLt>(gpu); }

}  // namespace jit::runtime::cuda
