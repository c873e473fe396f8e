// Derivatives and vectorisation. They nest in any order, inside or outside a `jit::function`.
// Outside one, a derivative runs its function eagerly and records it, so the function may look at
// its values; the derivative of that record is compiled, and found again by its structure.
#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include <jit/detail/flat_transforms.h>

namespace jit {

/// The gradient of a function that returns a scalar, shaped like argument `First`. With several
/// positions, a tuple of gradients.
template <std::size_t First = 0, std::size_t... More, class F>
auto grad(F f, detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [where](F& g, const auto&... arguments) {
    auto call = detail::call_in<First, More...>(g, arguments...);
    return call.like_input_or_inputs(
        detail::flat_value_and_grad("grad", call.flatten_to_differentiate(where), false).begin());
  });
}

/// Like `grad`, but gives a pair of the function's result and the gradient. That result may be a
/// tree, such as a pair: its first array is differentiated, and the others are auxiliary.
template <std::size_t First = 0, std::size_t... More, class F>
auto value_and_grad(F f, detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [where](F& g, const auto&... arguments) {
    auto call = detail::call_in<First, More...>(g, arguments...);
    const detail::arrays results =
        detail::flat_value_and_grad("value_and_grad", call.flatten_to_differentiate(where), true);
    auto next = results.begin();
    auto value = call.like_result(next);
    return std::pair(std::move(value), call.like_input_or_inputs(next));
  });
}

/// Forward mode: a pair of `f(primals...)` and its derivative in the direction `tangents`.
template <class F, class... Primals, class... Tangents>
auto jvp(F f, const std::tuple<Primals...>& primals, const std::tuple<Tangents...>& tangents,
         detail::here where = detail::here::current()) {
  static_assert(sizeof...(Primals) == sizeof...(Tangents), "Give one tangent for each argument.");
  auto call =
      std::apply([&](const auto&... x) { return detail::call_in_all<true>(f, x...); }, primals);
  const detail::flat_function flat = call.flatten_to_differentiate(where);
  const auto inputs = call.like_inputs(flat.inputs.begin());
  const decltype(inputs)& directions = tangents;  // numbers become arrays here
  detail::require_same_structure("jvp", inputs, directions, where);
  const detail::arrays results = detail::flat_jvp(flat, detail::leaves_of(directions));
  auto next = results.begin();
  auto value = call.like_result(next);
  return std::pair(std::move(value), call.like_result(next));
}

/// The second half of `vjp`. It takes a cotangent shaped like the function's result, and gives a
/// tuple with one for each argument.
template <class Output, class Inputs>
class pullback {
 public:
  using parameter_types = std::tuple<const Output&>;

  pullback(Output output, Inputs inputs, detail::flat_pullback pull)
      : output_(std::move(output)), inputs_(std::move(inputs)), pull_(std::move(pull)) {}

  Inputs operator()(const Output& cotangent, detail::here where = detail::here::current()) const {
    detail::require_same_structure("vjp", output_, cotangent, where);
    return detail::with_leaves(inputs_, pull_(detail::leaves_of(cotangent), where).begin());
  }

 private:
  Output output_;
  Inputs inputs_;
  detail::flat_pullback pull_;
};

/// Reverse mode: a pair of `f(primals...)` and its `pullback`.
template <class F, class... Primals>
auto vjp(F f, const Primals&... primals) {
  auto call = detail::call_in_all<true>(f, primals...);
  const detail::flat_function flat = call.flatten_to_differentiate({});
  auto [outputs, pull] = detail::flat_vjp(flat);
  const auto value = call.like_result(outputs.begin());
  return std::pair(value, pullback(value, call.like_inputs(flat.inputs.begin()), std::move(pull)));
}

/// The Jacobian of a function from trees to trees. `of(&Output::field)` is a tree like the input
/// that holds the blocks of that one output.
template <class Output, class Input>
class jacobian_blocks {
 public:
  jacobian_blocks(Output output, std::vector<Input> rows)
      : outputs(std::move(output)), blocks(std::move(rows)) {}

  /// `select` is a member pointer, or a function that returns a reference to a leaf of its
  /// argument.
  template <class Select>
  [[nodiscard]] const Input& of(const Select& select) const {
    static_assert(std::is_reference_v<std::invoke_result_t<Select, const Output&>>,
                  "Return the leaf by reference.");
    const array* wanted = &std::invoke(select, outputs);
    std::vector<const array*> all;
    detail::for_each_leaf(outputs, [&](const array& leaf) { all.push_back(&leaf); });
    return blocks.at(std::ranges::find(all, wanted) - all.begin());
  }

  Output outputs;             ///< the function's value
  std::vector<Input> blocks;  ///< for each of its leaves
};

template <class Output, class Input>
void jit_tree_lists_every_field(jit_tree_tag, std::type_identity<jacobian_blocks<Output, Input>>,
                                const jacobian_blocks<Output, Input>&) {}

template <class Output, class Input, class Tree, class Visit>
void jit_tree_visit_fields(jit_tree_tag, std::type_identity<jacobian_blocks<Output, Input>>,
                           Tree& tree, const Visit& visit) {
  visit("outputs", tree.outputs);
  visit("blocks", tree.blocks);
}

namespace detail {

template <std::size_t... Chosen, class F>
auto jacobian_by(arrays (*mode)(const flat_function&, bool), F f, here where) {
  return transform(std::move(f), [=](F& g, const auto&... arguments) {
    auto call = call_in<Chosen...>(g, arguments...);
    using output = typename decltype(call)::result_type;
    using input = decltype(call.like_input_or_inputs(arrays().begin()));
    constexpr bool both_are_trees = !std::same_as<output, array> && !std::same_as<input, array>;
    const arrays results = mode(call.flatten_to_differentiate(where), both_are_trees);
    auto next = results.begin();
    if constexpr (both_are_trees) {
      jacobian_blocks<output, input> jacobian(call.like_result(next), {});
      for_each_leaf(jacobian.outputs, [&](const array&) {
        jacobian.blocks.push_back(call.like_input_or_inputs(next));
      });
      return jacobian;
    } else if constexpr (std::same_as<output, array>) {
      return call.like_input_or_inputs(next);
    } else {
      return call.like_result(next);
    }
  });
}

}  // namespace detail

/// The Jacobian in argument `First`, by reverse mode. A block has the output's axes and then the
/// input's. The result is shaped like whichever of the two is a tree; if both are, it is a
/// `jacobian_blocks`.
template <std::size_t First = 0, std::size_t... More, class F>
auto jacrev(F f, detail::here where = detail::here::current()) {
  return detail::jacobian_by<First, More...>(detail::flat_jacrev, std::move(f), where);
}

/// The same by forward mode, which is cheaper for a function with more outputs than inputs.
template <std::size_t First = 0, std::size_t... More, class F>
auto jacfwd(F f, detail::here where = detail::here::current()) {
  return detail::jacobian_by<First, More...>(detail::flat_jacfwd, std::move(f), where);
}

/// The Jacobian of the Jacobian. Over a struct, `hessian(f)(p).of(&Params::w).b` is the block with
/// the axes of `w` and then those of `b`.
template <std::size_t First = 0, std::size_t... More, class F>
auto hessian(F f, detail::here where = detail::here::current()) {
  return jacfwd<First, More...>(jacrev<First, More...>(std::move(f), where), where);
}

/// `f` mapped over an axis of its arguments, as whole-array operations and not as a loop.
/// `input_axes` has an axis, or `none`, for each argument; by default all are mapped over axis 0.
/// The results have the mapped axis at `output_axis`.
template <class F>
auto vmap(F f, const std::vector<std::optional<int>>& input_axes = {}, int output_axis = 0,
          detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [=](F& g, const auto&... arguments) {
    std::vector<std::optional<int>> axes = input_axes;
    if (axes.empty()) axes.assign(sizeof...(arguments), 0);
    if (axes.size() != sizeof...(arguments))
      detail::throw_axis_count(axes.size(), sizeof...(arguments), where);
    auto call = detail::call_in_all<false>(g, arguments...);
    const detail::flat_function flat = call.flatten(where, [&](std::size_t i) { return !axes[i]; });
    const detail::arrays results = detail::flat_vmap(flat, call.per_input(axes), output_axis);
    return call.like_result(results.begin());
  });
}

/// `f` of each row of `xs`, an array or a tree, stacked: `vmap(f)(xs)`.
template <class F, class Rows>
auto vectorized_map(F f, const Rows& xs, detail::here where = detail::here::current()) {
  return vmap(std::move(f), {}, 0, where)(xs);
}

}  // namespace jit
