// DLPack in and out, against the structs of the system's dlpack.h.
#include <cstring>

#include <dlpack/dlpack.h>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

#ifndef DLPACK_MAJOR_VERSION
struct DLManagedTensorVersioned {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(DLManagedTensorVersioned*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

namespace tests {
namespace {

using Versioned = DLManagedTensorVersioned;

constexpr DLDataType float32_code = {kDLFloat, 32, 1};
constexpr DLDataType bool_code = {6, 8, 1};

/// Another library's 2 x 3 tensor, which counts the calls of its deleter.
template <class Managed>
struct Producer {
  Producer() {
    if constexpr (std::same_as<Managed, Versioned>) managed.version = {1, 3};
    tensor = {data.data(), {kDLCPU, 0}, 2, float32_code, sizes.data(), strides.data(), 0};
    managed.manager_ctx = &deletions;
    managed.deleter = [](Managed* self) { ++*static_cast<int*>(self->manager_ctx); };
  }
  Producer(const Producer&) = delete;
  Producer& operator=(const Producer&) = delete;
  ~Producer() = default;

  array hand_over() { return jit::from_dlpack(&managed); }

  std::vector<float> data = {0, 1, 2, 3, 4, 5};
  Sizes sizes = {2, 3};
  Sizes strides = {3, 1};
  Managed managed{};  // NOLINT(bugprone-invalid-enum-default-initialization): set on construction
  DLTensor& tensor = managed.dl_tensor;
  int deletions = 0;
};

template <class Managed>
Managed* exported(const array& x) {
  if constexpr (std::same_as<Managed, Versioned>) {
    return jit::to_dlpack_versioned(x);
  } else {
    return jit::to_dlpack(x);
  }
}

TEMPLATE_TEST_CASE("a dense DLPack tensor is shared until its last array goes", "[sharing][cpu]",
                   DLManagedTensor, Versioned) {
  Producer<TestType> producer;
  if (GENERATE(false, true)) producer.tensor.strides = nullptr;
  array x = producer.hand_over();
  CHECK(holds(x, float32, {2, 3}, {0, 1, 2, 3, 4, 5}));
  CHECK(x.span<float>().data() == producer.data.data());

  array flat = x.reshape({6});
  x = array();
  CHECK(producer.deletions == 0);
  flat(0) = 9;
  CHECK(producer.data[0] == 0);
  flat = array();
  CHECK(producer.deletions == 1);
}

TEMPLATE_TEST_CASE("any other DLPack tensor is copied and released at once", "[sharing]",
                   DLManagedTensor, Versioned) {
  Producer<TestType> producer;
  DLTensor& tensor = producer.tensor;
  std::array<std::uint8_t, 6> truths = {0, 1, 2, 255, 0, 128};
  array x;
  SECTION("strided") {
    tensor.strides[0] = -1;
    tensor.strides[1] = 2;
    tensor.byte_offset = sizeof(float);
    x = producer.hand_over();
    CHECK(holds(x, float32, {2, 3}, {1, 3, 5, 0, 2, 4}));
  }
  SECTION("empty") {
    tensor.shape[0] = 0;
    tensor.data = nullptr;
    x = producer.hand_over();
    CHECK(holds(jit::sum(x, 0), float32, {3}, {0, 0, 0}));
  }
  SECTION("bools other than 0 and 1") {
    tensor.data = truths.data();
    tensor.dtype = bool_code;
    x = producer.hand_over();
    CHECK(holds(~x, bool_, {2, 3}, {1, 0, 0, 0, 1, 0}));
    CHECK(truths[2] == 2);
  }
  CHECK(producer.deletions == 1);
}

TEST_CASE("a DLPack tensor may have rank 0, be read-only, and have no deleter", "[sharing]") {
  Producer<Versioned> producer;
  producer.tensor = {producer.data.data(), {kDLCPU, 0}, 0, float32_code, nullptr, nullptr, 8};
  producer.managed.flags = 1;
  producer.managed.deleter = nullptr;
  const array x = producer.hand_over();
  CHECK(holds(x, float32, {}, {2}));
  CHECK(x.span<float>().data() == &producer.data[2]);
}

TEST_CASE("a DLPack tensor is shared at any alignment", "[sharing][cpu]") {
  const array x = sample(float32, {37, 53});
  const auto work = [](const array& a) { return jit::matmul(a * a, a.T()) + jit::max(a); };
  const array expected = work(x);
  const auto bytes = std::as_bytes(x.span<float>());
  for (const int offset : {1, 2, 7, 20}) {
    std::vector<std::uint8_t> storage(offset + bytes.size());
    std::memcpy(&storage[offset], bytes.data(), bytes.size());
    Producer<DLManagedTensor> producer;
    Sizes sizes = {37, 53};
    producer.tensor = {storage.data(), {kDLCPU, 0}, 2, float32_code, sizes.data(), nullptr, 0};
    producer.tensor.byte_offset = offset;

    const array shared = producer.hand_over();
    CHECK(jit::shares_memory(shared, jit::borrow(storage)));
    CHECK(always_gives(work, shared, expected, 1e-4));
    CHECK(shared.to_vector<double>() == x.to_vector<double>());
    CHECK(jit::to_string(shared) == jit::to_string(x));
  }
}

/// Whether the tensor, once spoiled, is refused with these words and released exactly once.
template <class Managed, class Error>
Verdict is_refused(const std::function<void(DLTensor&)>& spoil, const Texts& parts) {
  Producer<Managed> producer;
  spoil(producer.tensor);
  const Verdict refusal = throws_here<Error>([&] { jit::from_dlpack(&producer.managed); }, parts);
  return producer.deletions == 1 ? refusal : Verdict{"the deleter was not called once"};
}

TEMPLATE_TEST_CASE("a DLPack tensor that cannot be used is refused and released", "[sharing]",
                   DLManagedTensor, Versioned) {
  using T = TestType;
  using jit::shape_error;
  CHECK(is_refused<T, jit::device_error>([](auto& t) { t.device.device_type = kDLCUDA; },
                                         {"from_dlpack", "device type 2"}));
  for (const DLDataType odd :
       {DLDataType{kDLFloat, 32, 4}, DLDataType{kDLFloat, 128, 1}, DLDataType{kDLInt, 4, 1},
        DLDataType{kDLOpaqueHandle, 64, 1}, DLDataType{kDLComplex, 32, 1}, DLDataType{10, 8, 1}}) {
    CHECK(is_refused<T, jit::dtype_error>([&](auto& t) { t.dtype = odd; },
                                          {fmt::format("code {} with {}", odd.code, odd.bits)}));
  }
  CHECK(is_refused<T, shape_error>([](auto& t) { t.ndim = -1; }, {"-1 axes"}));
  CHECK(is_refused<T, jit::limit_error>([](auto& t) { t.ndim = 33; }, {"33"}));
  CHECK(is_refused<T, shape_error>([](auto& t) { t.shape = nullptr; }, {"no shape"}));
  CHECK(is_refused<T, shape_error>([](auto& t) { t.shape[1] = -3; }, {"negative size"}));
  CHECK(is_refused<T, shape_error>([](auto& t) { t.strides[1] = INT64_MIN; }, {"any memory"}));
  CHECK(is_refused<T, jit::error>([](auto& t) { t.data = nullptr; }, {"no data"}));
  CHECK(throws_here<jit::error>([] { jit::from_dlpack(static_cast<T*>(nullptr)); }, {"null"}));
}

TEST_CASE("another major version of DLPack is refused and released", "[sharing]") {
  Producer<Versioned> producer;
  producer.managed.version = {2, 0};
  CHECK(throws<jit::error>([&] { producer.hand_over(); }, {"DLPack 2.0", "version 1"}));
  CHECK(producer.deletions == 1);
}

TEMPLATE_TEST_CASE("an exported tensor shares the array's memory and keeps its value",
                   "[sharing][cpu]", DLManagedTensor, Versioned) {
  array x = make(float32, {2, 3}, {0, 1, 2, 3, 4, 5});
  auto* managed = exported<TestType>(x);
  const DLTensor& tensor = managed->dl_tensor;
  CHECK(tensor.data == x.span<float>().data());
  CHECK(tensor.byte_offset == 0);
  CHECK(tensor.device.device_type == kDLCPU);
  CHECK(Sizes(tensor.shape, tensor.shape + tensor.ndim) == Sizes{2, 3});
  CHECK(Sizes(tensor.strides, tensor.strides + tensor.ndim) == Sizes{3, 1});
  if constexpr (std::same_as<TestType, Versioned>) {
    CHECK(managed->version.major == 1);
    CHECK(managed->flags == 1);  // read-only
  }

  x(0, 0) = 9;
  x = array();
  CHECK(holds(jit::from_dlpack(managed), float32, {2, 3}, {0, 1, 2, 3, 4, 5}));
}

TEMPLATE_TEST_CASE("an export's deleter lets go of the memory", "[sharing][cpu]", DLManagedTensor,
                   Versioned) {
  Producer<TestType> producer;
  auto* managed = exported<TestType>(producer.hand_over());
  CHECK(producer.deletions == 0);
  managed->deleter(managed);
  CHECK(producer.deletions == 1);
}

TEST_CASE("every dtype has its DLPack code, and comes back", "[sharing][cpu]") {
  const std::map<dtype, int> codes = {{bool_, 6},    {int8, 0},      {int16, 0},     {int32, 0},
                                      {int64, 0},    {uint8, 1},     {uint16, 1},    {uint32, 1},
                                      {uint64, 1},   {float16, 2},   {float32, 2},   {float64, 2},
                                      {bfloat16, 4}, {complex64, 5}, {complex128, 5}};
  for (const auto& [type, code] : codes) {
    for (const jit::shape& sizes : std::vector<jit::shape>{{}, {0}, {1, 2, 1, 2, 1, 2}}) {
      const array x = jit::ones(sizes, type);
      DLManagedTensor* managed = jit::to_dlpack(x);
      const DLTensor& tensor = managed->dl_tensor;
      CHECK(tensor.dtype.code == code);
      CHECK(tensor.dtype.bits == 8 * jit::itemsize(type));
      CHECK(tensor.dtype.lanes == 1);
      CHECK((tensor.data == nullptr) == (x.size() == 0));

      const array back = jit::from_dlpack(managed);
      CHECK(back.dtype() == type);
      CHECK(back.shape() == sizes);
      CHECK(jit::shares_memory(back, x) == (x.size() > 0));
    }
  }
}

}  // namespace
}  // namespace tests
