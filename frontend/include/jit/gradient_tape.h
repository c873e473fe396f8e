// Derivatives of code that is written in line, with no function around it.
#pragma once

#include <jit/detail/tape_sources.h>

namespace jit {

/// Records what its thread computes from the arrays that it watches, and from variables, until it
/// stops. It can be asked any number of times, and works eagerly or inside a traced function. Tapes
/// nest: one records the derivatives that another takes.
class gradient_tape {
  using here = detail::here;

 public:
  gradient_tape();
  gradient_tape(const gradient_tape&) = delete;
  gradient_tape& operator=(const gradient_tape&) = delete;
  ~gradient_tape();

  /// Watches an array, or a tree's arrays, from now on. An array's copies are watched with it.
  template <class Tree>
  // NOLINTNEXTLINE(cppcoreguidelines-missing-std-forward): all it needs is to see the constness
  void watch(Tree&& tree, here where = here::current()) {
    std::vector<watched_leaf> leaves;
    detail::for_each_leaf(tree, [&]<class Leaf>(Leaf& leaf) {
      leaves.push_back({&leaf, !std::is_const_v<Leaf> && std::is_lvalue_reference_v<Tree>});
    });
    watch_leaves(leaves, [&] { return detail::paths_of(tree, "source"); }, where);
  }

  /// The gradient of a scalar, shaped like `sources`: an array, a variable, or a tree of them. It
  /// is zeros for a source that the tape has not seen `target` depend on.
  template <class Sources>
  [[nodiscard]] auto gradient(const operand& target, const Sources& sources) const {
    return detail::for_sources(
        sources, [&](const auto& flat) { return derive(form::gradient, target, flat); });
  }

  /// The same for sources in braces.
  template <class Source>
  [[nodiscard]] std::vector<array> gradient(const operand& target,
                                            std::initializer_list<Source> sources) const {
    return gradient(target, std::vector(sources));
  }

  /// For each source, a block with `target`'s axes and then the source's.
  template <class Sources>
  [[nodiscard]] auto jacobian(const operand& target, const Sources& sources) const {
    return detail::for_sources(
        sources, [&](const auto& flat) { return derive(form::jacobian, target, flat); });
  }

  /// The Jacobian of each row of `target` in the same row of the sources, which must be the only
  /// row that it depends on. A block has `target`'s axes and then the source's but its first.
  template <class Sources>
  [[nodiscard]] auto batch_jacobian(const operand& target, const Sources& sources) const {
    return detail::for_sources(
        sources, [&](const auto& flat) { return derive(form::batch_jacobian, target, flat); });
  }

  /// Ends the recording. What was recorded can still be differentiated.
  void stop();

 private:
  enum class form : std::uint8_t { gradient, jacobian, batch_jacobian };

  struct watched_leaf {
    const array* leaf;
    bool is_writable;
  };

  void watch_leaves(const std::vector<watched_leaf>& leaves, const detail::path_list& paths,
                    here where);
  [[nodiscard]] detail::arrays derive(form wanted, const operand& target,
                                      const detail::tape_sources& sources) const;

  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace jit
