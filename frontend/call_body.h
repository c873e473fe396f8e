// Operations with several results, or with sizes that their code is shaped for. As for an `OpCall`,
// a body appends to the trace, or is compiled once for each pattern of shapes.
#pragma once

#include <bit>
#include <functional>
#include <span>
#include <type_traits>

#include <jit/detail/key.h>

#include "frontend/trace.h"

namespace jit::frontend {

/// Whether an eager body sees a size of an input as a symbol. Equal sizes share one, and 0 and 1
/// are never symbols.
using IsGeneral = bool (*)(std::size_t input, const shape& sizes, std::size_t axis);

Arrays call_keyed_body(const Site& site, detail::key key, const Arrays& inputs,
                       IsGeneral is_general,
                       const std::function<ir::Values(const ir::Values&)>& body);

/// `Options` are all that the body depends on, beside its inputs' types and the name of the call.
template <class Options>
  requires std::has_unique_object_representations_v<Options>
Arrays call_body(const Site& site,
                 ir::Values (*body)(const ir::Values&, const Options&, const Site&),
                 const Arrays& inputs, const Options& options, IsGeneral is_general) {
  detail::key key;
  key.add(std::bit_cast<std::uintptr_t>(body));
  key.add_text({reinterpret_cast<const char*>(&options), sizeof options});
  return call_keyed_body(site, std::move(key), inputs, is_general,
                         [&](const ir::Values& x) { return body(x, options, site); });
}

}  // namespace jit::frontend
