#include <algorithm>
#include <map>

#include <jit/gradient_tape.h>

#include "frontend/sizes.h"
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
  const bool have_rows = target.rank() > 0 && source.rank() > 0;
  require_sizes(
      site, have_rows ? same(target.shape[0], source.shape[0]) : Condition{-1},
      "the target, of shape {}, and {}, of shape {}, must share a first axis; if they do not, use "
      "jacobian",
      target.shape, path, source.shape);
}

}  // namespace

struct gradient_tape::state {
  Tape tape{Tape::Variables::watched};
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
    if (state_->tape.watch(*leaf, site)) continue;
    const auto earlier = std::ranges::find_if(leaves, [&](const watched_leaf& other) {
      return state_->tape.are_same(*other.leaf, *leaf, site);
    });
    if (earlier->leaf == leaf) continue;
    if (!is_writable) {
      site.fail<trace_error>(
          "{} and {} are copies of one array, and being const cannot be told apart; watch a tree "
          "that is not const",
          paths()[earlier - leaves.begin()], paths()[i]);
    }
    const_cast<array&>(*leaf) = state_->tape.twin_of(*leaf, site);
  }
}

detail::arrays gradient_tape::derive(form wanted, const operand& target,
                                     const detail::tape_sources& sources) const {
  constexpr std::array names{"gradient", "jacobian", "batch_jacobian"};
  const Site site = site_of(names.at(static_cast<std::size_t>(wanted)), target);
  const array y = Argument(target, site).to_array();
  if (wanted == form::gradient) require_scalar(type_of(y, site), [] { return "the target"; }, site);
  state_->tape.require_own_level(site);
  // Derivatives in a variable stop where it is read, and all others go on through it. So arrays go
  // together, as do variables that nothing goes through, and each other variable goes alone.
  const std::size_t count = sources.leaves.size();
  std::map<std::size_t, ir::Mask> groups;
  for (std::size_t i = 0; i < count; ++i) {
    const auto path = [&] { return sources.paths()[i]; };
    const ir::Type type = type_of_source(sources.leaves[i], site);
    require_inexact(type.element, path, site);
    if (wanted == form::batch_jacobian) require_same_rows(type_of(y, site), type, path(), site);
    std::size_t group = count;
    if (const auto* handle = std::get_if<variable>(&sources.leaves[i])) {
      const Variable& read = detail::variable_access::state_of(*handle, site);
      group = state_->tape.may_pass_through(read) ? i : count + 1;
    }
    groups.try_emplace(group, count).first->second[i] = true;
  }

  Arrays results(count);
  for (const auto& [group, chosen] : groups) {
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
