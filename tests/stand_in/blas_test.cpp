#include <cublasLt.h>

#include <array>
#include <bit>

#include "tests/stand_in/counts.h"
#include "tests/stand_in/kernel_run.h"
#include "tests/support/catch.h"

using namespace stand_in::testing;

namespace {

void succeeds(cublasStatus_t status) { expect(status == CUBLAS_STATUS_SUCCESS); }

cublasLtMatrixLayout_t layout(int rows, int columns) {
  cublasLtMatrixLayout_t made = nullptr;
  succeeds(cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, rows));
  return made;
}

/// Submits AᵀA, for an A of three rows and two columns.
void submit_product(CUdeviceptr result, CUstream stream, CUdeviceptr a) {
  cublasLtHandle_t handle = nullptr;
  cublasLtMatmulDesc_t description = nullptr;
  const cublasOperation_t transpose = CUBLAS_OP_T;
  const float one = 1, zero = 0;
  succeeds(cublasLtCreate(&handle));
  succeeds(cublasLtMatmulDescCreate(&description, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  succeeds(cublasLtMatmulDescSetAttribute(description, CUBLASLT_MATMUL_DESC_TRANSA, &transpose,
                                          sizeof transpose));
  void *factor = std::bit_cast<void*>(a), *product = std::bit_cast<void*>(result);
  succeeds(cublasLtMatmul(handle, description, &one, factor, layout(3, 2), factor, layout(3, 2),
                          &zero, product, layout(2, 2), product, layout(2, 2), nullptr, nullptr, 0,
                          stream));
}

}  // namespace

TEST_CASE("the stand-in multiplies matrices when their graph is launched") {
  const Outcome outcome = in_child([] {
    const std::array<float, 6> values{1, 2, 3, 4, 5, 6};
    const CUdeviceptr a = allocate(sizeof values), result = allocate(16);
    CUstream stream = nullptr;
    CUgraph graph = nullptr;
    CUgraphExec executable = nullptr;
    must(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    must(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    submit_product(result, stream, a);
    must(cuStreamEndCapture(stream, &graph));
    must(cuGraphInstantiateWithFlags(&executable, graph, 0));
    expect(standInCount("matmuls") == 0);

    must(cuMemcpyHtoDAsync(a, values.data(), sizeof values, stream));
    must(cuGraphLaunch(executable, stream));
    std::array<float, 4> product{};
    must(cuMemcpyDtoHAsync(product.data(), result, sizeof product, stream));
    expect(product == std::array<float, 4>{14, 32, 32, 77});
    expect(standInCount("matmuls") == 1 && standInCount("graph launches") == 1);
  });
  INFO(outcome.log);
  CHECK(outcome.error == CUDA_SUCCESS);
}

TEST_CASE("the stand-in refuses a product that overruns its result") {
  CHECK(in_child([] { submit_product(allocate(16), nullptr, allocate(24)); }).error ==
        CUDA_SUCCESS);
  const Outcome outcome = in_child([] { submit_product(allocate(12), nullptr, allocate(24)); });
  CHECK(outcome.error == wrong_result);
  CHECK(outcome.log.find("cublasLtMatmul: out of bounds") != std::string::npos);
}
