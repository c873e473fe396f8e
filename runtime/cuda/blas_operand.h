// What the runtime and ahead-of-time libraries both tell cuBLASLt.
#pragma once

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <bit>

#include <jit/dtype.h>

#include "runtime/host.h"

namespace jit::runtime::cuda {

/// What NVIDIA advises for Hopper.
inline constexpr std::size_t workspace_bytes = 32 << 20;

inline cudaDataType_t type_of(const StridedMatrices& matrices) {
  switch (static_cast<dtype>(matrices.type)) {
    case float16: return CUDA_R_16F;
    case bfloat16: return CUDA_R_16BF;
    case float32: return CUDA_R_32F;
    default: return CUDA_R_64F;
  }
}

/// One operand as cuBLAS sees it: column-major, and so the transpose unless `is_flipped`.
struct Operand {
  Operand(const StridedMatrices& matrices, std::int64_t rows, std::int64_t columns)
      : type(type_of(matrices)),
        is_flipped(matrices.column_stride != 1 || (matrices.row_stride < columns && rows > 1)),
        height(is_flipped ? rows : columns),
        width(is_flipped ? columns : rows),
        leading(std::max(height, is_flipped ? matrices.column_stride : matrices.row_stride)),
        batch_stride(matrices.batch_stride) {
    const std::uintptr_t bytes =
        (leading | batch_stride) * itemsize(static_cast<dtype>(matrices.type));
    alignment = 1U << std::countr_zero(std::bit_cast<std::uintptr_t>(matrices.first) | bytes | 256);
  }

  auto operator<=>(const Operand&) const = default;

  cudaDataType_t type;
  bool is_flipped;
  std::int64_t height;
  std::int64_t width;
  std::int64_t leading;
  std::int64_t batch_stride;
  std::uint32_t alignment;
};

// These call `set(attribute, value)`, for the operands right, left and result.

void set_flips(const std::array<Operand, 3>& operands, const auto& set) {
  set(CUBLASLT_MATMUL_DESC_TRANSA, operands[0].is_flipped ? CUBLAS_OP_T : CUBLAS_OP_N);
  set(CUBLASLT_MATMUL_DESC_TRANSB, operands[1].is_flipped ? CUBLAS_OP_T : CUBLAS_OP_N);
}

void set_wishes(const std::array<Operand, 3>& operands, const auto& set) {
  const auto& [right, left, result] = operands;
  set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, right.alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES, left.alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, result.alignment);
  set(CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES, result.alignment);
  // Partial sums are not to be rounded to a 16-bit result's type.
  set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
      std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
}

}  // namespace jit::runtime::cuda

/// Every function of cuBLASLt that is used.
#define JIT_BLAS_FUNCTIONS                            \
  JIT_FUNCTION(cublasLtCreate);                       \
  JIT_FUNCTION(cublasLtGetStatusString);              \
  JIT_FUNCTION(cublasLtMatmulDescCreate);             \
  JIT_FUNCTION(cublasLtMatmulDescDestroy);            \
  JIT_FUNCTION(cublasLtMatmulDescSetAttribute);       \
  JIT_FUNCTION(cublasLtMatrixLayoutCreate);           \
  JIT_FUNCTION(cublasLtMatrixLayoutDestroy);          \
  JIT_FUNCTION(cublasLtMatrixLayoutSetAttribute);     \
  JIT_FUNCTION(cublasLtMatmulPreferenceCreate);       \
  JIT_FUNCTION(cublasLtMatmulPreferenceDestroy);      \
  JIT_FUNCTION(cublasLtMatmulPreferenceSetAttribute); \
  JIT_FUNCTION(cublasLtMatmulAlgoGetHeuristic);       \
  JIT_FUNCTION(cublasLtMatmul)
