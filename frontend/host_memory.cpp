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

void require_on_cpu(const Tensor& values, const Site& site) {
  if (!values.place().is_gpu()) return;
  site.fail<device_error>("the elements are on {}; copy them with .to(jit::cpu()) first",
                          values.place());
}

void normalize_bools(const Tensor& fresh) {
  if (fresh.type() != bool_) return;
  for (std::uint8_t& byte : std::span(static_cast<std::uint8_t*>(fresh.data()), fresh.count()))
    byte = byte != 0 ? 1 : 0;
}

}  // namespace jit::frontend
