#include <jit/array.h>

#include "frontend/host_memory.h"
#include "frontend/sizes.h"
#include "frontend/trace.h"

namespace jit {

using namespace frontend;

array::array(detail::scalar number) : weak_(true) {
  const Scalar wide = widen(number);
  tensor_ = Tensor::copy_of(wide.type(), {}, wide.data());
}

dtype array::dtype() const {
  return tensor_ ? tensor_.type() : type_of(*this, {"dtype", {}}).element;
}

shape array::shape() const {
  if (tensor_) return tensor_.sizes();
  const ir::Type type = type_of(*this, {"shape", {}});
  return users_shape(type.shape, traced_->trace);
}

int array::ndim() const {
  return tensor_ ? static_cast<int>(tensor_.sizes().size()) : type_of(*this, {"ndim", {}}).rank();
}

std::int64_t array::size() const {
  if (tensor_) return tensor_.count();
  const ir::Type type = type_of(*this, {"size", {}});
  return users_dim(ir::element_count(type.shape), traced_->trace);
}

const detail::tensor& array::concrete(const char* op, here where) const {
  const Site site{op, where};
  if (traced_ && traced_->trace->is_open) {
    site.fail<trace_error>(
        "{} has no value to read while it is traced; choose with jit::where or jit::cond, return "
        "it from the "
        "function, or pass it as a plain C++ argument",
        origin_of(*traced_));
  }
  return concrete_elements(*this, site);
}

detail::scalar array::only_element(here where) const {
  const Tensor& values = concrete("item", where);
  if (values.count() != 1) {
    Site{"item", where}.fail<shape_error>(
        "an array of shape {} is not one number; index or reduce it first, or use to_vector",
        values.sizes());
  }
  return number_in(values);
}

const void* array::elements_as(jit::dtype type, here where) const {
  const Tensor& values = concrete("span", where);
  if (values.type() != type) {
    Site{"span", where}.fail<dtype_error>("the array holds {}, not {}; to_vector converts",
                                          values.type(), type);
  }
  require_on_cpu(values, {"span", where});
  return values.data();
}

}  // namespace jit
