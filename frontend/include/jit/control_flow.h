// Branches and loops that depend on traced values, or that must not be unrolled. Each traces the
// functions that it is given, and becomes native control flow. Those functions may use any array or
// variable around them, and every transform goes through them.
#pragma once

#include <jit/detail/flat_control_flow.h>

namespace jit {

/// `if_true(operands...)` or `if_false(operands...)`, as the one element of `predicate` says. Both
/// must give the same shapes and dtypes.
template <class IfTrue, class IfFalse, class... Operands>
auto cond(const detail::located<array>& predicate, IfTrue if_true, IfFalse if_false,
          const Operands&... operands) {
  detail::branches_like<IfTrue, Operands...> branches(true, predicate.where);
  branches.add(if_true, operands...);
  branches.add(if_false, operands...);
  return branches.choose({predicate.value, predicate.where});
}

/// `branches[which](operands...)`, for a tuple or a range of functions. As in JAX, an index out of
/// range picks the nearest branch.
template <class Branches, class... Operands>
auto switch_case(const detail::located<array>& which, Branches branches,
                 const Operands&... operands) {
  if constexpr (std::ranges::range<Branches>) {
    detail::branches_like<std::ranges::range_value_t<Branches>, Operands...> all(false,
                                                                                 which.where);
    for (auto& branch : branches) all.add(branch, operands...);
    return all.choose({which.value, which.where});
  } else {
    detail::branches_like<std::tuple_element_t<0, Branches>, Operands...> all(false, which.where);
    std::apply([&](auto&... branch) { (all.add(branch, operands...), ...); }, branches);
    return all.choose({which.value, which.where});
  }
}

/// The same for branches in braces, each of which returns one array.
template <class... Operands>
array switch_case(const detail::located<array>& which,
                  std::type_identity_t<
                      std::initializer_list<std::function<array(const detail::held<Operands>&...)>>>
                      branches,
                  const Operands&... operands) {
  return switch_case(which, std::vector(branches), operands...);
}

/// `while (keep_going(carry)) carry = body(carry)`, from `init`. The carry keeps its shapes and
/// dtypes, but a C++ number in `init` takes the dtype that the body gives it.
template <class KeepGoing, class Body, class Init>
auto while_loop(KeepGoing keep_going, Body body, const Init& init,
                detail::here where = detail::here::current()) {
  const detail::traced_tree<Init>& first = init;
  const auto tree = [&](const detail::arrays& leaves) {
    return detail::with_leaves(first, leaves.begin());
  };
  return tree(detail::flat_while(
      [&](const detail::arrays& leaves) -> array { return keep_going(tree(leaves)); },
      detail::carrying(first, where, [&](const detail::arrays& leaves) {
        return detail::next_carry("while_loop", first, body(tree(leaves)), where);
      })));
}

/// `for (i = lower; i < upper; ++i) carry = body(i, carry)`, from `init`. The bounds may be traced.
template <class Body, class Init>
auto fori_loop(const operand& lower, const operand& upper, Body body, const Init& init,
               detail::here where = detail::here::current()) {
  const detail::traced_tree<Init>& first = init;
  const auto tree = [&](const detail::arrays& leaves) {
    return detail::with_leaves(first, leaves.begin());
  };
  return tree(detail::flat_fori(
      lower, upper, detail::carrying(first, where, [&](const detail::arrays& leaves) {
        return detail::next_carry("fori_loop", first, body(leaves.back(), tree(leaves)), where);
      })));
}

/// Makes a `scan` go from the last row to the first.
inline constexpr bool reverse = true;

/// `std::tie(carry, ys[i]) = f(carry, xs[i])` along the first axis of `xs`, from `init`. Gives a
/// pair of the last carry and `ys`.
template <class F, class Init, class Rows>
  requires detail::array_or_tree<Rows>
auto scan(F f, const Init& init, const Rows& xs, bool backwards = false,
          detail::here where = detail::here::current()) {
  return detail::scan_trees("scan", f, detail::traced_tree<Init>(init), detail::held<Rows>(xs),
                            none, backwards, where);
}

/// A scan of `length` steps with nothing to scan over. `f` takes the carry alone.
template <class F, class Init>
auto scan(F f, const Init& init, std::nullopt_t /*xs*/, const dim& length, bool backwards = false,
          detail::here where = detail::here::current()) {
  using carry = detail::traced_tree<Init>;
  auto step = [&](const carry& state, std::tuple<>) { return f(carry(state)); };
  return detail::scan_trees("scan", step, carry(init), std::tuple(), length, backwards, where);
}

/// `f` of each row of `xs`, stacked. It is a loop; `vectorized_map` gives the same all at once.
template <class F, class Rows>
auto map(F f, const Rows& xs, detail::here where = detail::here::current()) {
  auto step = [&](std::tuple<> nothing, detail::held<Rows> row) {
    return std::pair(nothing, detail::apply_as_tree(f, std::tuple<detail::held<Rows>&>(row)));
  };
  return detail::scan_trees("map", step, std::tuple(), detail::held<Rows>(xs), none, false, where)
      .second;
}

}  // namespace jit
