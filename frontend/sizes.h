// Symbolic sizes as the front end meets them: in the user's hands, and in the rules of operations.
#pragma once

#include "compiler/ir/builder.h"
#include "frontend/array_access.h"

namespace jit::frontend {

/// Throws `trace_error` for a size that has left its trace.
ir::Dim to_dim(const dim& size);
ir::Shape to_dims(const shape& sizes);

/// The user's form of a size of `trace`, or else of the current trace.
dim users_dim(const ir::Dim& size, std::shared_ptr<TraceState> trace = nullptr);
shape users_shape(const ir::Shape& sizes, const std::shared_ptr<TraceState>& trace = nullptr);

/// The size that an int64 scalar is, if it is concrete or was made from a size.
std::optional<ir::Dim> as_size(const array& x, const Site& site);

/// A statement about sizes: that `slack` is not negative.
struct Condition {
  ir::Dim slack;

  [[nodiscard]] bool is_sure() const;
  [[nodiscard]] bool is_possible() const;
};

Condition at_most(const ir::Dim& a, const ir::Dim& b);
Condition same(const ir::Dim& a, const ir::Dim& b);
Condition same(const ir::Shape& a, const ir::Shape& b);
Condition operator&(const Condition& a, const Condition& b);
Condition operator|(const Condition& a, const Condition& b);

/// Adds a `require` node. The message goes on to give the values of the sizes.
void add_requirement(ir::Builder& builder, const Condition& condition, ir::Failure failure);
void require_or_defer(const Site& site, const Condition& condition, ir::Failure failure);

/// Throws `Error` unless `condition` holds: now, or if that depends on the values of symbolic
/// sizes, at each call and before any code that it guards.
template <class Error = shape_error, class... Arguments>
void require_sizes(const Site& site, const Condition& condition,
                   fmt::format_string<Arguments...> problem, Arguments&&... values) {
  using Kind = ir::Failure::Kind;
  if (condition.is_sure()) return;
  if (!condition.is_possible()) site.fail<Error>(problem, std::forward<Arguments>(values)...);
  const Kind kind = std::same_as<Error, index_error>   ? Kind::index
                    : std::same_as<Error, dtype_error> ? Kind::dtype
                                                       : Kind::shape;
  require_or_defer(
      site, condition,
      {kind, std::string(site.op), fmt::format(problem, std::forward<Arguments>(values)...)});
}

/// `x` under a shape of its rank whose sizes are required to equal its own.
ir::Value conformed(ir::Value x, const ir::Shape& shape);

/// `ir::reshape`, to a shape that is required to have as many elements.
ir::Value refitted(ir::Value x, const ir::Shape& shape);

}  // namespace jit::frontend
