// NCCL with a thread for each GPU, so that it runs where there is no MPI, and on one GPU too.
#include "runtime/nccl.h"

#include <future>

#include "tests/support/arrays.h"
#include "tests/support/catch.h"

namespace tests {
namespace {

using jit::runtime::Nccl;
using jit::runtime::Pattern;

std::byte* bytes_of(const array& x) {
  return static_cast<std::byte*>(const_cast<void*>(address_of(x)));
}

/// What a rank should get, of operands that are stacked in `all`.
array expected(Pattern pattern, const array& all, int rank, int root) {
  array total = jit::sum(all, 0, all.dtype());
  switch (pattern) {
    case Pattern::sum: return total;
    case Pattern::max: return jit::max(all, 0);
    case Pattern::gather: return all;
    case Pattern::sum_scatter: return total[rank];
    case Pattern::sum_to_root: return rank == root ? total : jit::zeros_like(total);
    case Pattern::broadcast: return all[root];
    case Pattern::shift_up: return rank < root ? jit::zeros_like(total) : array(all[rank - root]);
    case Pattern::shift_down: return rank + root > root ? jit::zeros_like(total) : array(all[root]);
    default: return all[rank - root];
  }
}

TEST_CASE("NCCL runs every pattern", "[.cuda]") {
  const int ranks = static_cast<int>(jit::devices().size()) - 1;
  const Nccl::Id id = Nccl::new_id();
  const auto wrong_on = [&](int rank) {
    const jit::device place = jit::cuda(rank);
    const Nccl nccl(place, id, rank, ranks);
    std::string wrong;
    for (const dtype type : {int32, int64, float32, float64}) {
      const array all =
          (jit::arange(ranks * ranks * 5).reshape(ranks, ranks, 5) * 7 % 11 - 5).astype(type);
      const array own = jit::copy(all[rank]).to(place);
      std::vector<jit::runtime::Part> parts;
      Arrays results;
      for (std::int64_t pattern = 0; pattern <= static_cast<int>(Pattern::rotate); ++pattern) {
        results.push_back(
            jit::full_like(expected(static_cast<Pattern>(pattern), all, rank, ranks - 1), 99)
                .to(place));
        parts.push_back({{pattern, 0, ranks, ranks - 1, 0},
                         type,
                         own.shape(),
                         own.nbytes(),
                         bytes_of(own),
                         bytes_of(results.back())});
      }
      nccl.exchange(parts);
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (!jit::array_equal(results[i].to(jit::cpu()),
                              expected(parts[i].pattern(), all, rank, ranks - 1))
                 .item<bool>())
          wrong += fmt::format("{} of {}; ", name_of(parts[i].pattern()), type);
      }
    }
    return wrong;
  };
  std::vector<std::future<std::string>> verdicts;
  for (int rank = 0; rank < ranks; ++rank)
    verdicts.push_back(std::async(std::launch::async, wrong_on, rank));
  REQUIRE(ranks > 0);
  for (auto& verdict : verdicts) CHECK_THAT(verdict.get(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace tests
