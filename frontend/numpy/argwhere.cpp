// Other forms of `nonzero`.
#include <jit/sorting.h>

#include <jit/creation.h>
#include <jit/indexing.h>
#include <jit/manipulation.h>

#include "frontend/composite.h"

namespace jit {

using frontend::Composite;

array argwhere(const operand& x) {
  const Composite call("argwhere", x);
  const array values = call.input(x);
  if (values.ndim() == 0) return zeros({flatnonzero(values).dim(0), 0}, int64);
  return stack(nonzero(values), 1);
}

std::vector<array> where(const operand& x) {
  const Composite call("where", x);
  return nonzero(x);
}

}  // namespace jit
