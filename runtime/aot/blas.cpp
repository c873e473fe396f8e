// cuBLAS is column-major, so it is asked for the transpose: resultᵀ = rightᵀ @ leftᵀ. No plan is
// kept between calls, so that they share nothing that changes; cuBLASLt caches its own choices.
#include <array>

#include "runtime/aot/gpu_call.h"
#include "runtime/cuda/blas_operand.h"
#include "runtime/cuda/functions.h"

namespace jit::glue {
namespace {

using runtime::cuda::Operand;
using runtime::cuda::workspace_bytes;

struct Functions {
  Symbols library{"libcublasLt.so." JIT_EXPANDED_TEXT_OF(CUBLAS_VER_MAJOR)};
  JIT_BLAS_FUNCTIONS;
};

/// The descriptions of one product, which are destroyed with it. After a failure it does nothing.
class Plan {
 public:
  Plan(GpuCall& call, const Functions& functions) : call_(call), lt_(functions) {}
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  ~Plan() {
    if (operation_ != nullptr) lt_.cublasLtMatmulDescDestroy(operation_);
    if (wishes_ != nullptr) lt_.cublasLtMatmulPreferenceDestroy(wishes_);
    for (cublasLtMatrixLayout_t layout : layouts_) {
      if (layout != nullptr) lt_.cublasLtMatrixLayoutDestroy(layout);
    }
  }

  void multiply(const runtime::MatrixProduct& product, void* workspace) {
    const auto& [left, right, result, batches, rows, columns, depth] = product;
    const std::array<Operand, 3> operands{
        {{right, depth, columns}, {left, rows, depth}, {result, rows, columns}}};
    const bool is_double = operands[0].type == CUDA_R_64F;
    const bool is_rough = operands[0].type == CUDA_R_32F && call_.function.allows_tf32 != 0;
    const cublasComputeType_t single = is_rough ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    attempt(lt_.cublasLtMatmulDescCreate, &operation_, is_double ? CUBLAS_COMPUTE_64F : single,
            is_double ? CUDA_R_64F : CUDA_R_32F);
    describe(operands, static_cast<std::int32_t>(batches));

    cublasLtHandle_t library = handle();
    const auto [a, b, c] = layouts_;
    cublasLtMatmulHeuristicResult_t best{};
    int found = 0;
    attempt(lt_.cublasLtMatmulAlgoGetHeuristic, library, operation_, a, b, c, c, wishes_, 1, &best,
            &found);
    attempt([&] { return found == 1 ? best.state : CUBLAS_STATUS_NOT_SUPPORTED; });
    const double one = 1;
    const float single_one = 1;
    const double zero = 0;  // and a float 0 too
    attempt(lt_.cublasLtMatmul, library, operation_,
            is_double ? static_cast<const void*>(&one) : &single_one, right.first, a, left.first, b,
            &zero, result.first, c, result.first, c, &best.algo, workspace, workspace_bytes,
            call_.stream());
  }

 private:
  template <class Step, class... Arguments>
  void attempt(Step step, Arguments... arguments) {
    if (call_.has_failed()) return;
    if (const cublasStatus_t status = step(arguments...); status != CUBLAS_STATUS_SUCCESS) {
      call_.fail(ARRAYJIT_DEVICE_ERROR, "cannot multiply matrices: %s",
                 lt_.cublasLtGetStatusString(status));
    }
  }

  cublasLtHandle_t handle() {
    pthread_mutex_lock(&GpuCall::mutex);
    auto* made = static_cast<cublasLtHandle_t>(call_.blas());
    if (made == nullptr) attempt(lt_.cublasLtCreate, &made);
    if (!call_.has_failed()) call_.blas() = made;
    pthread_mutex_unlock(&GpuCall::mutex);
    return made;
  }

  void describe(const std::array<Operand, 3>& operands, std::int32_t batches) {
    const auto set = [&](auto setter, auto owner, auto attribute, auto value) {
      attempt(setter, owner, attribute, &value, sizeof value);
    };
    runtime::cuda::set_flips(operands, [&](auto attribute, auto value) {
      set(lt_.cublasLtMatmulDescSetAttribute, operation_, attribute, value);
    });
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Operand& operand = operands[i];
      attempt(lt_.cublasLtMatrixLayoutCreate, &layouts_[i], operand.type, operand.height,
              operand.width, operand.leading);
      const auto setter = lt_.cublasLtMatrixLayoutSetAttribute;
      set(setter, layouts_[i], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, batches);
      set(setter, layouts_[i], CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, operand.batch_stride);
    }
    attempt(lt_.cublasLtMatmulPreferenceCreate, &wishes_);
    runtime::cuda::set_wishes(operands, [&](auto attribute, auto value) {
      set(lt_.cublasLtMatmulPreferenceSetAttribute, wishes_, attribute, value);
    });
  }

  GpuCall& call_;
  const Functions& lt_;
  cublasLtMatmulDesc_t operation_ = nullptr;
  cublasLtMatmulPreference_t wishes_ = nullptr;
  std::array<cublasLtMatrixLayout_t, 3> layouts_{};
};

}  // namespace

extern "C" void arrayjit_multiply(runtime::Host* host, const runtime::MatrixProduct* product) {
  auto& call = *static_cast<GpuCall*>(host);
  const auto& [left, right, result, batches, rows, columns, depth] = *product;
  const std::int64_t bytes = batches * rows * columns * itemsize(static_cast<dtype>(result.type));
  if (bytes == 0 || depth == 0) {
    call.zero(result.first, bytes);
    return;
  }
  const auto& functions = opened<Functions>();
  if (const char* missing = functions.library.missing) {
    call.fail(ARRAYJIT_DEVICE_ERROR,
              "cannot load %s; large matrix products need cuBLAS on the library path", missing);
  }
  if (void* workspace = call.push_block(workspace_bytes)) {
    Plan(call, functions).multiply(*product, workspace);
    call.pop_block();
  }
}

}  // namespace jit::glue
