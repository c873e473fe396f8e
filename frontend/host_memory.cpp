#include "frontend/host_memory.h"

#include "frontend/trace.h"

namespace jit::frontend {

const Tensor& memory_of(const array& x, const Site& site) {
  if (const auto* traced = Access::traced(x); traced != nullptr && traced->trace->is_open) {
    site.fail<trace_error>(
        "{} has no elements in memory while it is traced; return it from the function, and make "
        "this call outside",
        origin_of(*traced));
  }
  return concrete_elements(x, site);
}

std::int64_t bytes_of(const Tensor& values) { return values.count() * itemsize(values.type()); }

void normalize_bools(const Tensor& fresh) {
  if (fresh.type() != bool_) return;
  for (std::uint8_t& byte : std::span(static_cast<std::uint8_t*>(fresh.data()), fresh.count()))
    byte = byte != 0 ? 1 : 0;
}

}  // namespace jit::frontend
