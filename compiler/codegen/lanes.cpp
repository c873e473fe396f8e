#include "compiler/codegen/lanes.h"

#include <algorithm>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {

Code permute(Code a, Code b, int lanes, const std::function<int(int)>& source) {
  std::vector<std::int64_t> picks(lanes);
  for (int i = 0; i < lanes; ++i) picks[i] = source(i);
  return a.builder->shuffle(a, b, picks);
}

Code lanes_from(Code x, int first, int count) {
  if (count == x.lanes()) return x;
  return count == 1 ? x.builder->extract(x, first)
                    : permute(x, x, count, [&](int i) { return first + i; });
}

Code widened(Code x, int lanes) {
  if (x.lanes() == lanes) return x;
  return permute(x, constant_like(x, 0), lanes, [&](int i) { return std::min(i, x.lanes()); });
}

Code joined(const Codes& parts) {
  Code all = parts.front();
  for (const Code& part : std::span(parts).subspan(1)) {
    all = permute(all, widened(part, all.lanes()), all.lanes() + part.lanes(), std::identity());
  }
  return all;
}

Code reversed(Code x) {
  return permute(x, x, x.lanes(), [&](int i) { return x.lanes() - 1 - i; });
}

// Swaps ever smaller off-diagonal blocks. Each swap is one or two instructions on every target.
Codes transposed(Codes rows) {
  const int n = static_cast<int>(rows.size());
  for (int block = n / 2; block > 0; block /= 2) {
    for (int row = 0; row < n; ++row) {
      if ((row & block) != 0) continue;
      const Code a = rows[row];
      const Code b = rows[row + block];
      rows[row] = permute(a, b, n, [&](int i) { return (i & block) != 0 ? n + i - block : i; });
      rows[row + block] =
          permute(a, b, n, [&](int i) { return (i & block) != 0 ? n + i : i + block; });
    }
  }
  return rows;
}

Code fold_lanes(Code vector, const std::function<Code(Code, Code)>& combine) {
  for (int half = vector.lanes() / 2; half > 0; half /= 2) {
    const Code low = lanes_from(vector, 0, half);
    vector = combine(low, lanes_from(vector, half, half));
  }
  return vector;
}

}  // namespace jit::codegen
