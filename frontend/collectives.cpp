#include <jit/collectives.h>

#include <algorithm>

#include "compiler/ir/collective.h"
#include "frontend/call_body.h"
#include "frontend/promotion.h"
#include "frontend/shapes.h"

namespace jit {
namespace {

using namespace frontend;
using detail::collective;
using ir::Pattern;

/// The first inputs go one way, and those from `turn` on the other, as halos do.
struct Options {
  std::array<ir::Collective, 2> ways;
  std::int64_t turn;
  std::int64_t averages;
};

ir::Value exchanged(ir::Value x, ir::Collective how, bool averages, const Site& site) {
  const dtype type = x.element();
  how.stated_number = static_cast<std::int64_t>(type);
  if (how.pattern() == Pattern::max && is_complex(type))
    site.fail<dtype_error>("{} has no order; take the maximum of its abs, or of its parts", type);
  if (averages) {
    const dtype mean = as_quotient(type);
    return ir::convert(
        ir::collective(Pattern::sum, ir::convert(x, as_accumulator(mean)), how) / how.ranks, mean);
  }
  return ir::collective(how.pattern(),
                        how.pattern() == Pattern::sum && type == bool_ ? ir::convert(x, int64) : x,
                        how);
}

ir::Values body(const ir::Values& x, const Options& options, const Site& site) {
  ir::Values results;
  for (std::int64_t i = 0; i < std::ssize(x); ++i)
    results.push_back(
        exchanged(x[i], options.ways[i < options.turn ? 0 : 1], options.averages != 0, site));
  return results;
}

ir::Collective way_of(collective which, const distributed::group& world, std::int64_t argument) {
  const std::int64_t ranks = world.size();
  const auto way = [&](Pattern pattern, std::int64_t number) {
    return ir::Collective{static_cast<std::int64_t>(pattern), world.number(), ranks, number, 0};
  };
  switch (which) {
    case collective::all_max: return way(Pattern::max, 0);
    case collective::all_gather: return way(Pattern::gather, 0);
    case collective::broadcast: return way(Pattern::broadcast, argument);
    case collective::shift:
      return way(argument < 0 ? Pattern::shift_down : Pattern::shift_up,
                 std::min(std::abs(argument), ranks));
    case collective::rotate: return way(Pattern::rotate, ((argument % ranks) + ranks) % ranks);
    default: return way(Pattern::sum, 0);
  }
}

Arrays call(const Site& site, const Arrays& x, const Options& options) {
  if (x.empty()) return {};
  return call_body(site, body, x, options,
                   [](std::size_t, const shape&, std::size_t) { return true; });
}

}  // namespace

device distributed::group::device() const {
  const std::vector<jit::device> all = devices();
  return all.size() == 1 ? cpu() : all[1 + (local_rank() % (all.size() - 1))];
}

Arrays detail::flat_collective(collective which, const Arrays& x, const distributed::group& world,
                               std::int64_t argument, here where) {
  constexpr std::array names{"all_sum",   "all_mean", "all_max", "all_gather",
                             "broadcast", "shift",    "shift"};
  const Site site{names[static_cast<std::size_t>(which)], where};
  if (which == collective::broadcast && (argument < 0 || argument >= world.size()))
    site.fail<index_error>("there is no rank {} in a group of {}", argument, world.size());
  for (const array& each : which == collective::all_gather ? x : Arrays())
    require_rank(type_of(each, site).rank() + 1, site);
  return call(
      site, x,
      {{way_of(which, world, argument), {}}, std::ssize(x), which == collective::all_mean ? 1 : 0});
}

Arrays detail::flat_halos(const Arrays& x, const distributed::group& world, distributed::ends edges,
                          here where) {
  const collective which =
      edges == distributed::ends::open ? collective::shift : collective::rotate;
  const std::int64_t half = std::ssize(x) / 2;
  Arrays results = call({"exchange_halos", where}, x,
                        {{way_of(which, world, -1), way_of(which, world, 1)}, half, 0});
  // What went to the previous ranks has come from the next.
  std::ranges::rotate(results, results.begin() + half);
  return results;
}

}  // namespace jit
