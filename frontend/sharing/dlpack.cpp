// DLPack's ABI is stated here and not taken from dlpack.h, whose older versions lack the versioned
// struct. The public types stay incomplete, and their bytes are copied into these.
#include <jit/sharing.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "frontend/host_memory.h"
#include "frontend/op_call.h"
#include "frontend/sharing/foreign.h"
#include "frontend/strided_copy.h"

namespace jit {
namespace {

using namespace frontend;

constexpr std::uint32_t major_version = 1;
constexpr std::uint64_t read_only_flag = 1;

constexpr std::int32_t cpu_device = 1;
/// The CPU's memory: plain, or pinned by CUDA or ROCm.
constexpr std::array host_devices = {cpu_device, 3, 11};

enum class TypeCode : std::uint8_t {
  signed_integer = 0,
  unsigned_integer = 1,
  floating = 2,
  brain_floating = 4,
  complex = 5,
  boolean = 6,
};

struct Description {
  void* data;
  std::int32_t device_type;
  std::int32_t device_id;
  std::int32_t rank;
  TypeCode code;
  std::uint8_t bits;
  std::uint16_t lanes;
  std::int64_t* sizes;
  std::int64_t* strides;
  std::uint64_t byte_offset;
};

struct Legacy {
  using Public = DLManagedTensor;

  Description tensor;
  void* context;
  void (*deleter)(Public*);
};

/// The part of the versioned struct that no major version changes.
struct VersionedPrefix {
  std::uint32_t major;
  std::uint32_t minor;
  void* context;
  void (*deleter)(DLManagedTensorVersioned*);
};

struct Versioned : VersionedPrefix {
  using Public = DLManagedTensorVersioned;

  std::uint64_t flags;
  Description tensor;
};

template <class Layout>
Layout read_as(const void* managed) {
  Layout fields;
  std::memcpy(&fields, managed, sizeof fields);
  return fields;
}

TypeCode code_of(dtype type) {
  if (type == bool_) return TypeCode::boolean;
  if (type == bfloat16) return TypeCode::brain_floating;
  if (is_complex(type)) return TypeCode::complex;
  if (is_floating(type)) return TypeCode::floating;
  return is_signed_integer(type) ? TypeCode::signed_integer : TypeCode::unsigned_integer;
}

dtype element_type(const Description& tensor, const Site& site) {
  for (const dtype type : every_dtype) {
    if (tensor.code == code_of(type) && tensor.bits == 8 * itemsize(type) && tensor.lanes == 1)
      return type;
  }
  site.fail<dtype_error>(
      "no dtype has DLPack's type code {} with {} bits and {} lanes; convert the tensor where it "
      "is made",
      static_cast<int>(tensor.code), tensor.bits, tensor.lanes);
}

ForeignLayout layout_of(const Description& tensor, const Site& site) {
  const dtype type = element_type(tensor, site);
  if (tensor.rank < 0 || (tensor.rank > 0 && tensor.sizes == nullptr))
    site.fail<shape_error>("the tensor is malformed: it has {} axes and no shape", tensor.rank);
  require_rank(tensor.rank, site);
  const shape sizes = std::span(tensor.sizes, tensor.rank);
  if (tensor.strides == nullptr) return {type, sizes, site};
  return {type, sizes, std::span(tensor.strides, tensor.rank), site};
}

array import_tensor(const Description& tensor, std::shared_ptr<const void> keeper,
                    const Site& site) {
  if (std::ranges::count(host_devices, tensor.device_type) == 0) {
    site.fail<device_error>(
        "the tensor is on DLPack device type {}, not in the CPU's memory; copy it there first",
        tensor.device_type);
  }
  const ForeignLayout layout = layout_of(tensor, site);
  if (layout.count() == 0) return layout.at(nullptr, nullptr);
  if (tensor.data == nullptr)
    site.fail<error>("the tensor is malformed: it has {} elements and no data", layout.count());
  return layout.at(static_cast<const std::byte*>(tensor.data) + tensor.byte_offset,
                   std::move(keeper));
}

/// Takes charge of `managed`: the last copy of the result to go calls the deleter.
template <class Prefix, class Public>
std::shared_ptr<const void> take_over(Public* managed, const Site& site) {
  if (managed == nullptr) site.fail<error>("the pointer is null; pass a DLPack tensor");
  return {managed, [deleter = read_as<Prefix>(managed).deleter](Public* finished) {
            if (deleter != nullptr) deleter(finished);
          }};
}

/// What an exported struct points to. Its reference to the elements makes them shared, so a later
/// write to the array goes to a copy.
template <class Managed>
struct Export {
  Managed managed;
  Tensor values;
  shape sizes = values.sizes();
  shape strides = row_major_strides(sizes);
};

/// Fills in the fields that both structs have.
template <class Managed>
typename Managed::Public* export_tensor(const Managed& start, const array& x, const Site& site) {
  const Tensor& values = memory_of(x, site);
  require_on_cpu(values, site);
  using Public = typename Managed::Public;
  auto* owner = new Export<Managed>{start, values};
  owner->managed.tensor = {.data = values.count() == 0 ? nullptr : values.data(),
                           .device_type = cpu_device,
                           .device_id = 0,
                           .rank = static_cast<std::int32_t>(owner->sizes.size()),
                           .code = code_of(values.type()),
                           .bits = static_cast<std::uint8_t>(8 * itemsize(values.type())),
                           .lanes = 1,
                           .sizes = owner->sizes.data(),
                           .strides = owner->strides.data(),
                           .byte_offset = 0};
  owner->managed.context = owner;
  owner->managed.deleter = [](Public* finished) {
    delete static_cast<Export<Managed>*>(read_as<Managed>(finished).context);
  };
  return reinterpret_cast<Public*>(&owner->managed);
}

}  // namespace

DLManagedTensor* to_dlpack(const array& x, detail::here where) {
  return export_tensor(Legacy{}, x, {"to_dlpack", where});
}

DLManagedTensorVersioned* to_dlpack_versioned(const array& x, detail::here where) {
  Versioned start{};
  start.major = major_version;
  start.flags = read_only_flag;
  return export_tensor(start, x, {"to_dlpack_versioned", where});
}

array from_dlpack(DLManagedTensor* managed, detail::here where) {
  const Site site{"from_dlpack", where};
  auto keeper = take_over<Legacy>(managed, site);
  return import_tensor(read_as<Legacy>(managed).tensor, std::move(keeper), site);
}

array from_dlpack(DLManagedTensorVersioned* managed, detail::here where) {
  const Site site{"from_dlpack", where};
  auto keeper = take_over<VersionedPrefix>(managed, site);
  if (const auto version = read_as<VersionedPrefix>(managed); version.major != major_version) {
    site.fail<error>("the tensor is of DLPack {}.{}; ask its producer for version {}",
                     version.major, version.minor, major_version);
  }
  return import_tensor(read_as<Versioned>(managed).tensor, std::move(keeper), site);
}

}  // namespace jit
