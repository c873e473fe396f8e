// The entry points of cuBLASLt, for column-major matrices in strided batches.
#include "tests/stand_in/small_floats.h"
#include "tests/stand_in/state.h"

#pragma GCC visibility push(default)
#include <cublasLt.h>
#pragma GCC visibility pop

using namespace stand_in;

namespace {

constexpr Word workspace_alignment = 256;
// Asked for whenever it is allowed, so that a caller who offers a workspace must supply it.
constexpr Word wanted_workspace_bytes = 1024;

struct Library {
  int device;
};

struct Description {
  cublasComputeType_t compute;
  cudaDataType_t scale;
  std::int32_t transpose_a = CUBLAS_OP_N, transpose_b = CUBLAS_OP_N;
};

struct Layout {
  cudaDataType_t type;
  std::int64_t rows, columns, leading;
  std::int32_t batch_count = 1;
  std::int64_t batch_stride = 0;
};

/// An algorithm holds these too, since it may rely on all that the preference promised.
struct Preference {
  Word workspace_bytes = 0;
  std::array<std::uint32_t, 4> alignments{256, 256, 256, 256};
};

template <class Object>
Object& object_of(void* handle) {
  require(handle != nullptr, "a null handle");
  return *static_cast<Object*>(handle);
}

template <class Handle, class Object>
cublasStatus_t create(Handle* handle, Object object) {
  *handle = reinterpret_cast<Handle>(new Object(object));
  return CUBLAS_STATUS_SUCCESS;
}

template <class Object>
cublasStatus_t destroy(void* handle) {
  delete static_cast<Object*>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
void set(T& field, const void* value, std::size_t size) {
  require(value && size == sizeof(T), "an attribute of the wrong size");
  std::memcpy(&field, value, size);
}

void require_support(bool condition, const char* cause) {
  require(condition, cause, CUDA_ERROR_NOT_SUPPORTED);
}

cublasStatus_t enter_blas(const char* name, const Work& body) {
  switch (enter(name, body)) {
    case CUDA_SUCCESS: return CUBLAS_STATUS_SUCCESS;
    case CUDA_ERROR_INVALID_VALUE: return CUBLAS_STATUS_INVALID_VALUE;
    case CUDA_ERROR_NOT_SUPPORTED: return CUBLAS_STATUS_NOT_SUPPORTED;
    case CUDA_ERROR_NOT_INITIALIZED:
    case CUDA_ERROR_INVALID_CONTEXT: return CUBLAS_STATUS_NOT_INITIALIZED;
    default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

Type type_of(cudaDataType_t type) {
  if (type == CUDA_R_16F) return {Type::floating, 16};
  if (type == CUDA_R_16BF) return {Type::brain, 16};
  require_support(type == CUDA_R_32F || type == CUDA_R_64F, "an unknown element type");
  return type == CUDA_R_32F ? float32 : float64;
}

/// An operand, after any transposition. Its steps count bytes.
struct Matrix {
  Matrix(void* handle, bool transposed)
      : layout(object_of<Layout>(handle)), type(type_of(layout.type)) {
    require(layout.rows > 0 && layout.columns > 0 && layout.batch_count > 0, "an empty matrix");
    require(layout.leading >= layout.rows, "a leading dimension less than the rows");
    require_support(layout.batch_stride >= 0, "a negative batch stride");
    require_support(layout.leading <= INT32_MAX && layout.columns <= INT32_MAX,
                    "too large a matrix");
    rows = transposed ? layout.columns : layout.rows;
    columns = transposed ? layout.rows : layout.columns;
    row_step = element_size() * (transposed ? layout.leading : 1);
    column_step = element_size() * (transposed ? 1 : layout.leading);
  }

  Word element_size() const { return type.bits / 8; }

  Word offset(Word batch, Word row, Word column) const {
    return batch * layout.batch_stride * element_size() + row * row_step + column * column_step;
  }

  Word extent() const {
    return offset(layout.batch_count - 1, rows - 1, columns - 1) + element_size();
  }

  unsigned char* find(int device) const { return device_memory().find(device, address, extent()); }

  bool overlaps(const Matrix& other) const {
    return address < other.address + other.extent() && other.address < address + extent();
  }

  Layout layout;
  Type type;
  Word rows, columns, row_step, column_step;
  Word address = 0;
};

/// D = alpha A B + beta C.
struct Product {
  Product(const Description& description, void* a_layout, void* b_layout, void* c_layout,
          void* d_layout)
      : a(a_layout, description.transpose_a != CUBLAS_OP_N),
        b(b_layout, description.transpose_b != CUBLAS_OP_N),
        c(c_layout, false),
        d(d_layout, false),
        scale(type_of(description.scale)),
        rounds_inputs(description.compute == CUBLAS_COMPUTE_32F_FAST_TF32 && a.type == float32) {
    require(a.columns == b.rows && a.rows == d.rows && b.columns == d.columns && c.rows == d.rows &&
                c.columns == d.columns,
            "the shapes do not agree");
    for (const Matrix* matrix : {&a, &b, &c}) {
      require(matrix->layout.batch_count == d.layout.batch_count, "the batch counts differ");
    }
    require(d.layout.batch_count == 1 || d.layout.batch_stride > 0, "the results overlap");
    const bool is_double = a.type == float64;
    const bool computes_single = description.compute == CUBLAS_COMPUTE_32F ||
                                 description.compute == CUBLAS_COMPUTE_32F_PEDANTIC ||
                                 description.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
    require_support(a.type == b.type && c.type == d.type &&
                        (d.type == a.type || (a.type.bits == 16 && d.type == float32)) &&
                        (is_double ? description.compute == CUBLAS_COMPUTE_64F : computes_single) &&
                        scale == (is_double ? float64 : float32),
                    "an unknown combination of types");
  }

  Matrix a, b, c, d;
  Type scale;
  bool rounds_inputs;
  double alpha = 1, beta = 0;
};

double read_element(const void* bytes, Type type) {
  Word word = 0;
  if (type.bits == 16) std::memcpy(&word, bytes, 2);
  if (type.bits == 32) std::memcpy(&word, bytes, 4);
  if (type.bits == 64) std::memcpy(&word, bytes, 8);
  return float_value(word, type);
}

/// One matrix of a batch, densely by columns.
template <class T>
std::vector<T> gather(const Matrix& matrix, int device, Word batch, bool to_tf32) {
  const unsigned char* bytes = matrix.find(device);
  std::vector<T> values(matrix.rows * matrix.columns);
  for (Word column = 0; column < matrix.columns; ++column) {
    for (Word row = 0; row < matrix.rows; ++row) {
      T value = read_element(bytes + matrix.offset(batch, row, column), matrix.type);
      if (to_tf32 && __builtin_isfinite(value)) {
        value = Value{(to_word(value) + 0x1000) & ~Word{0x1FFF}};
      }
      values[column * matrix.rows + row] = value;
    }
  }
  return values;
}

template <class T>
void multiply(const Product& product, int device, Word batch) {
  const Matrix& d = product.d;
  const Word rows = d.rows, depth = product.a.columns;
  const std::vector<T> a = gather<T>(product.a, device, batch, product.rounds_inputs);
  const std::vector<T> b = gather<T>(product.b, device, batch, product.rounds_inputs);
  const unsigned char* addend = product.beta != 0 ? product.c.find(device) : nullptr;
  unsigned char* result = d.find(device);
  for (Word column = 0; column < d.columns; ++column) {
    std::vector<T> sums(rows);
    for (Word step = 0; step < depth; ++step) {
      const T factor = b[column * depth + step];
      for (Word row = 0; row < rows; ++row) sums[row] += a[step * rows + row] * factor;
    }
    for (Word row = 0; row < rows; ++row) {
      double value = product.alpha * sums[row];
      if (addend)
        value += product.beta * read_element(addend + product.c.offset(batch, row, column), d.type);
      const Word word = float_word(static_cast<T>(value), d.type);
      std::memcpy(result + d.offset(batch, row, column), &word, d.element_size());
    }
  }
}

void place(Matrix& matrix, const void* pointer, Word alignment, int device) {
  matrix.address = std::bit_cast<Word>(pointer);
  require_support(matrix.address % matrix.element_size() == 0 && matrix.address % alignment == 0,
                  "misaligned: a matrix is less aligned than the preference promised");
  matrix.find(device);
}

int device_of(cublasLtHandle_t handle) {
  const int device = current_device();
  require(object_of<Library>(handle).device == device, "a handle of another context");
  return device;
}

}  // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return enter_blas(__func__, [&] { create(handle, Library{current_device()}); });
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy<Library>(handle); }

const char* cublasLtGetStatusString(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_SUCCESS: return "success";
    case CUBLAS_STATUS_NOT_INITIALIZED: return "the library was not initialized";
    case CUBLAS_STATUS_INVALID_VALUE: return "an unsupported value or parameter was passed";
    case CUBLAS_STATUS_NOT_SUPPORTED: return "the requested functionality is not supported";
    default: return "the function failed to launch on the GPU";
  }
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* handle, cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  return create(handle, Description{compute, scale});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t handle) {
  return destroy<Description>(handle);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t handle,
                                              cublasLtMatmulDescAttributes_t attribute,
                                              const void* value, size_t size) {
  return enter_blas(__func__, [&] {
    auto& description = object_of<Description>(handle);
    const bool for_a = attribute == CUBLASLT_MATMUL_DESC_TRANSA;
    require_support(for_a || attribute == CUBLASLT_MATMUL_DESC_TRANSB, "an unknown attribute");
    set(for_a ? description.transpose_a : description.transpose_b, value, size);
  });
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* handle, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading) {
  return create(handle,
                Layout{type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), leading});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t handle) {
  return destroy<Layout>(handle);
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t handle,
                                                cublasLtMatrixLayoutAttribute_t attribute,
                                                const void* value, size_t size) {
  return enter_blas(__func__, [&] {
    auto& layout = object_of<Layout>(handle);
    if (attribute == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) {
      set(layout.batch_count, value, size);
    } else {
      require_support(attribute == CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
                      "an unknown attribute");
      set(layout.batch_stride, value, size);
    }
  });
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t* handle) {
  return create(handle, Preference{});
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(cublasLtMatmulPreference_t handle) {
  return destroy<Preference>(handle);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t handle,
                                                    cublasLtMatmulPreferenceAttributes_t attribute,
                                                    const void* value, size_t size) {
  return enter_blas(__func__, [&] {
    auto& preference = object_of<Preference>(handle);
    if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) {
      set(preference.workspace_bytes, value, size);
      return;
    }
    if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) {
      // Sums here are never split, which every mask allows.
      std::uint32_t mask = 0;
      set(mask, value, size);
      return;
    }
    const unsigned operand = attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
    require_support(operand < preference.alignments.size(), "an unknown attribute");
    std::uint32_t alignment = 0;
    set(alignment, value, size);
    require(std::has_single_bit(alignment), "an alignment that is no power of two");
    preference.alignments[operand] = alignment;
  });
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t* results,
                                              int* found) {
  return enter_blas(__func__, [&] {
    device_of(handle);
    require(wanted > 0, "no algorithm was asked for");
    [[maybe_unused]] const Product checked(object_of<Description>(description), a, b, c, d);
    Preference needs = object_of<Preference>(preference);
    if (needs.workspace_bytes > wanted_workspace_bytes)
      needs.workspace_bytes = wanted_workspace_bytes;
    results[0] = {};
    std::memcpy(results[0].algo.data, &needs, sizeof(needs));
    results[0].workspaceSize = needs.workspace_bytes;
    *found = 1;
  });
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* c, cublasLtMatrixLayout_t c_layout, void* d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t* algorithm, void* workspace,
                              size_t workspace_bytes, cudaStream_t stream) {
  return enter_blas(__func__, [&] {
    const int device = device_of(handle);
    Product product(object_of<Description>(description), a_layout, b_layout, c_layout, d_layout);
    require(alpha && beta, "no alpha or beta");
    product.alpha = read_element(alpha, product.scale);
    product.beta = read_element(beta, product.scale);
    Preference needs;
    if (algorithm) std::memcpy(static_cast<void*>(&needs), algorithm->data, sizeof(needs));
    require(needs.alignments[0] != 0, "an algorithm that the heuristic did not give");
    place(product.a, a, needs.alignments[0], device);
    place(product.b, b, needs.alignments[1], device);
    if (product.beta != 0) place(product.c, c, needs.alignments[2], device);
    place(product.d, d, needs.alignments[3], device);
    require(!product.d.overlaps(product.a) && !product.d.overlaps(product.b),
            "the result overlaps a factor");
    const auto scratch = std::bit_cast<Word>(workspace);
    require(workspace_bytes >= needs.workspace_bytes, "too small a workspace");
    require(scratch % workspace_alignment == 0, "misaligned: the workspace");
    if (workspace_bytes != 0) device_memory().find(device, scratch, workspace_bytes);
    submit(stream, [product, device, scratch, used = needs.workspace_bytes] {
      count_matmul();
      if (used != 0) std::memset(device_memory().find(device, scratch, used), poison_byte, used);
      for (int batch = 0; batch < product.d.layout.batch_count; ++batch) {
        (product.scale == float64 ? multiply<double> : multiply<float>)(product, device, batch);
      }
    });
  });
}
