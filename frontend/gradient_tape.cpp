#include <algorithm>
#include <set>

#include <jit/gradient_tape.h>

#include "frontend/tape.h"

namespace jit {

using namespace frontend;

namespace {

ir::Type type_of_source(const detail::tape_source& source, const Site& site) {
  const auto* x = std::get_if<array>(&source);
  return x != nullptr ? type_of(*x, site)
                      : detail::variable_access::state_of(std::get<variable>(source), site)->type;
}

void require_same_rows(const ir::Type& target, const ir::Type& source, const std::string& path,
                       const Site& site) {
  if (target.rank() > 0 && source.rank() > 0 && target.shape[0] == source.shape[0]) return;
  site.fail<shape_error>(
      "the target, of shape {}, and {}, of shape {}, must share a first axis; if they do not, use "
      "jacobian",
      to_string(target.shape), path, to_string(source.shape));
}

}  // namespace

struct gradient_tape::state {
  Tape tape{Tape::Variables::watched};
  std::set<const array*> leaves;  ///< that `watch` was given
};

gradient_tape::gradient_tape() : state_(std::make_unique<state>()) {}
gradient_tape::~gradient_tape() = default;

void gradient_tape::stop() { state_->tape.stop(); }

/// Two leaves may be copies of one array, as the fields of `Params{zeros, zeros}` are. Each is
/// still to have a derivative of its own, so the second is replaced by an array that is only equal
/// to it.
void gradient_tape::watch_leaves(const std::vector<watched_leaf>& leaves,
                                 const detail::path_list& paths, here where) {
  const Site site{"watch", where};
  for (std::size_t i = 0; i < leaves.size(); ++i)
    require_inexact(type_of(*leaves[i].leaf, site).element, [&] { return paths()[i]; }, site);
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    const auto [leaf, is_writable] = leaves[i];
    const bool is_new_leaf = state_->leaves.insert(leaf).second;
    if (state_->tape.watch(*leaf, site) || !is_new_leaf) continue;
    if (is_writable) {
      const_cast<array&>(*leaf) = state_->tape.twin_of(*leaf, site);
      continue;
    }
    const auto is_same = [&](const watched_leaf& other) {
      return state_->tape.are_same(*other.leaf, *leaf, site);
    };
    if (const auto earlier = std::ranges::find_if(leaves, is_same); earlier->leaf != leaf) {
      site.fail<trace_error>(
          "{} and {} are copies of one array, and being const cannot be told apart; watch a tree "
          "that is not const",
          paths()[earlier - leaves.begin()], paths()[i]);
    }
  }
}

detail::arrays gradient_tape::derive(form wanted, const operand& target,
                                     const detail::tape_sources& sources) const {
  constexpr std::array names{"gradient", "jacobian", "batch_jacobian"};
  const Site site = site_of(names.at(static_cast<std::size_t>(wanted)), target);
  const array y = Argument(target, site).to_array();
  if (wanted == form::gradient) require_scalar(type_of(y, site), [] { return "the target"; }, site);
  ir::Mask is_array;
  for (const detail::tape_source& source : sources.leaves) {
    const auto path = [&] { return sources.paths()[is_array.size()]; };
    const ir::Type type = type_of_source(source, site);
    require_inexact(type.element, path, site);
    if (wanted == form::batch_jacobian) require_same_rows(type_of(y, site), type, path(), site);
    is_array.push_back(std::holds_alternative<array>(source));
  }

  // Derivatives in a variable stop where it is read, and those in an array go on through it.
  Arrays results(is_array.size());
  for (const ir::Mask& chosen : {is_array, ir::negated(is_array)}) {
    if (std::ranges::count(chosen, true) == 0) continue;
    const Differentiable f = state_->tape.between(ir::filter(sources.leaves, chosen), {y}, site);
    const Arrays derivatives =
        wanted == form::gradient
            ? frontend::gradient(f, false, site)
            : frontend::jacobian(
                  f, wanted == form::jacobian ? Mode::reverse : Mode::reverse_by_rows, false, site);
    auto next = derivatives.begin();
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (chosen[i]) results[i] = *next++;
    }
  }
  return results;
}

}  // namespace jit
