#include "compiler/codegen/lanes.h"

#include <algorithm>
#include <tuple>

#include "compiler/codegen/arithmetic.h"

namespace jit::codegen {
namespace {

/// The odd blocks of `a` change places with the even ones of `b`. Each result is one or two
/// instructions on every target.
std::pair<Code, Code> swap_blocks(Code a, Code b, int block) {
  const int n = a.lanes();
  return {permute(a, b, n, [&](int i) { return (i & block) != 0 ? n + i - block : i; }),
          permute(a, b, n, [&](int i) { return (i & block) != 0 ? n + i : i + block; })};
}

}  // namespace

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

// Swaps ever smaller off-diagonal blocks.
Codes transposed(Codes rows) {
  const int n = static_cast<int>(rows.size());
  for (int block = n / 2; block > 0; block /= 2) {
    for (int row = 0; row < n; ++row) {
      if ((row & block) == 0)
        std::tie(rows[row], rows[row + block]) = swap_blocks(rows[row], rows[row + block], block);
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

// Each round halves the lanes that a result is spread over, and so two vectors fit in one.
Codes fold_each(Codes vectors, const std::function<Code(Code, Code)>& combine) {
  if (vectors.size() == 1) return {fold_lanes(vectors.front(), combine)};
  struct Place {
    std::size_t vector;
    int lane;
  };
  std::vector<Place> places;
  for (std::size_t i = 0; i < vectors.size(); ++i) places.push_back({i, 0});
  for (int block = vectors.front().lanes() / 2; block > 0; block /= 2) {
    Codes folded;
    for (std::size_t i = 0; i < vectors.size(); i += 2) {
      const Code partner = vectors[std::min(i + 1, vectors.size() - 1)];
      const auto [low, high] = swap_blocks(vectors[i], partner, block);
      folded.push_back(combine(low, high));
    }
    vectors = std::move(folded);
    for (Place& place : places)
      place = {place.vector / 2, place.lane + (place.vector % 2 == 0 ? 0 : block)};
  }
  Codes results;
  for (const auto [vector, lane] : places) results.push_back(lanes_from(vectors[vector], lane, 1));
  return results;
}

}  // namespace jit::codegen
