// Derivatives of a graph, whether that came from tracing a function or from a tape. Each builds one
// new graph around the compiler's transform, and applies it with `call_graph`.
#pragma once

#include <jit/detail/flat_transforms.h>

#include "compiler/transforms/jvp.h"
#include "frontend/trace.h"

namespace jit::frontend {

/// A computation to differentiate in its first arguments, as far as they are inexact.
struct Differentiable {
  Closure closure;
  Arrays arguments;
  std::size_t input_count;
  /// If it has run already, what it gave. Its graph then has no effects.
  std::optional<Arrays> outputs{};
  transforms::SavedValues saved{};

  [[nodiscard]] std::vector<ir::Type> input_types() const;
  [[nodiscard]] std::vector<ir::Type> output_types() const;
};

/// Throws unless a value, which `path` names, has derivatives.
void require_inexact(dtype type, const std::function<std::string()>& path, const Site& site);

/// Throws unless a value is one real number.
void require_scalar(const ir::Type& type, const std::function<std::string()>& path,
                    const Site& site);

// Each of these gives the outputs first, if they are asked for.

/// The gradient of the first output, for each input.
Arrays gradient(const Differentiable& f, bool with_outputs, const Site& site);

enum class Mode : std::uint8_t {
  forward,
  reverse,
  reverse_by_rows,  ///< each row of an output depends on the same row of an input alone
};

/// For each output, a block for each input.
Arrays jacobian(const Differentiable& f, Mode mode, bool with_outputs, const Site& site);

/// The outputs, and then their tangents.
Arrays push_forward(const Differentiable& f, const Arrays& tangents, const Site& site);

std::pair<Arrays, detail::flat_pullback> pull_back(const Differentiable& f, const Site& site);

/// A tangent or a cotangent for a value of this type. A weak one takes its dtype.
array checked_direction(const array& given, const ir::Type& type, const std::string& name,
                        const Site& site);

}  // namespace jit::frontend
