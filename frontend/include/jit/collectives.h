// Operations among the processes of a job, each of which is a rank of a group. Every rank must call
// the same ones in the same order, on arrays or trees of the same shapes and dtypes.
#pragma once

#include <jit/detail/callable.h>
#include <jit/detail/tree_walk.h>

namespace jit::distributed {

/// The ranks that work together. `<jit/distributed.h>` makes one; by default it is this process
/// alone.
class group {
 public:
  struct membership {
    std::int64_t number = 0;
    int rank = 0;
    int size = 1;
    int local_rank = 0;
    bool operator==(const membership&) const = default;
  };

  group() = default;
  explicit group(const membership& joined) : self_(joined) {}

  [[nodiscard]] int rank() const { return self_.rank; }
  [[nodiscard]] int size() const { return self_.size; }
  /// The rank among those on this host.
  [[nodiscard]] int local_rank() const { return self_.local_rank; }
  /// The GPU that falls to this rank when the host's are dealt out in turn, or else the CPU.
  [[nodiscard]] jit::device device() const;
  [[nodiscard]] std::int64_t number() const { return self_.number; }

  bool operator==(const group&) const = default;

 private:
  membership self_;
};

/// Whether the first and the last rank are neighbours. If not, zeros come from beyond them.
enum class ends : bool { open, periodic };

}  // namespace jit::distributed

namespace jit::detail {

enum class collective : std::uint8_t {
  all_sum,
  all_mean,
  all_max,
  all_gather,
  broadcast,
  shift,
  rotate
};

arrays flat_collective(collective which, const arrays& x, const distributed::group& world,
                       std::int64_t argument, here where);
/// Takes what goes to the previous rank and then as much for the next, and gives what they sent.
arrays flat_halos(const arrays& x, const distributed::group& world, distributed::ends edges,
                  here where);

/// A C++ number in a container would be a static value, and so come back as it went in.
template <class Tree>
void refuse_plain_numbers([[maybe_unused]] const Tree& tree) {
  static_assert(!element<Tree>, "Only arrays are sent. Make these numbers a jit::array.");
  if constexpr (tree_node<Tree> && !registered_struct<Tree>) {
    visit_children(tree, [](const auto&, const auto& child) { refuse_plain_numbers(child); });
  }
}

template <class Tree>
traced_tree<Tree> over_tree(collective which, const Tree& given, const distributed::group& world,
                            std::int64_t argument, here where) {
  const traced_tree<Tree>& x = given;
  static_assert(array_or_tree<traced_tree<Tree>>,
                "This is not a tree. Register a struct with JIT_TREE.");
  refuse_plain_numbers(x);
  return with_leaves(x, flat_collective(which, leaves_of(x), world, argument, where).begin());
}

}  // namespace jit::detail

namespace jit::distributed {

/// The sum over the ranks, in each array's dtype. Bools are counted, in int64.
template <class Tree>
auto all_sum(const Tree& x, const group& world, detail::here where = detail::here::current()) {
  return detail::over_tree(detail::collective::all_sum, x, world, 0, where);
}

/// The average over the ranks. That of integers is a float.
template <class Tree>
auto all_mean(const Tree& x, const group& world, detail::here where = detail::here::current()) {
  return detail::over_tree(detail::collective::all_mean, x, world, 0, where);
}

/// The greatest over the ranks, or NaN if some rank has one.
template <class Tree>
auto all_max(const Tree& x, const group& world, detail::here where = detail::here::current()) {
  return detail::over_tree(detail::collective::all_max, x, world, 0, where);
}

/// Every rank's array, in order along a new first axis.
template <class Tree>
auto all_gather(const Tree& x, const group& world, detail::here where = detail::here::current()) {
  return detail::over_tree(detail::collective::all_gather, x, world, 0, where);
}

/// The array that rank `root` has. The others pass one of its shape and dtype.
template <class Tree>
auto broadcast(const Tree& x, const group& world, int root = 0,
               detail::here where = detail::here::current()) {
  return detail::over_tree(detail::collective::broadcast, x, world, root, where);
}

/// The array of the rank that is `offset` below this one, as `roll` would move it.
template <class Tree>
auto shift(const Tree& x, const group& world, int offset = 1, ends edges = ends::open,
           detail::here where = detail::here::current()) {
  const auto which = edges == ends::open ? detail::collective::shift : detail::collective::rotate;
  return detail::over_tree(which, x, world, offset, where);
}

/// Sends to both neighbours at once, and gives a pair of what the previous rank and the next sent.
template <class Tree, class Other, class Halo = detail::traced_tree<Tree>>
  requires std::same_as<Halo, detail::traced_tree<Other>>
std::pair<Halo, Halo> exchange_halos(const Tree& to_previous, const Other& to_next,
                                     const group& world, ends edges = ends::open,
                                     detail::here where = detail::here::current()) {
  const std::pair<Halo, Halo> sent(to_previous, to_next);
  detail::refuse_plain_numbers(sent);
  detail::require_same_structure("exchange_halos", sent.first, sent.second, where);
  return detail::with_leaves(
      sent, detail::flat_halos(detail::leaves_of(sent), world, edges, where).begin());
}

}  // namespace jit::distributed
