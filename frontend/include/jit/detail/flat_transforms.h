// The transforms on flat lists of arrays, and the thin layer that flattens trees for them.
#pragma once

#include <functional>
#include <optional>

#include <jit/detail/callable.h>
#include <jit/detail/tree_walk.h>

namespace jit::detail {

using flat_body = std::function<arrays(const arrays&)>;
using path_list = std::function<std::vector<std::string>()>;

/// A function of some arguments' leaves. Whatever else it uses is captured.
struct flat_function {
  arrays inputs;
  flat_body body;
  /// Names each input for an error message, such as "argument 0.w".
  path_list paths;
  here where;
  /// Names each output, once the body has run.
  path_list result_paths{};
};

/// The outputs if asked for, and then the gradient of the first for each input.
arrays flat_value_and_grad(const char* op, const flat_function& f, bool with_value);
/// The outputs, and then their tangents.
arrays flat_jvp(const flat_function& f, const arrays& tangents);
/// From the outputs' cotangents to the inputs'.
using flat_pullback = std::function<arrays(const arrays&, here)>;
std::pair<arrays, flat_pullback> flat_vjp(const flat_function& f);
/// The outputs if asked for, and then for each output a block for each input.
arrays flat_jacrev(const flat_function& f, bool with_outputs);
arrays flat_jacfwd(const flat_function& f, bool with_outputs);

arrays flat_checkpoint(const flat_function& f);

/// `rule` takes the inputs and then their tangents, and gives the outputs and then theirs.
arrays flat_custom_jvp(const flat_function& f, const flat_body& rule);

/// `forward` gives the outputs and then what it saves. `backward` takes the outputs' cotangents and
/// then what was saved, and gives the inputs' cotangents.
arrays flat_custom_vjp(const flat_function& f, const flat_body& forward, const flat_body& backward);
/// `input_axes` has an entry for each input.
arrays flat_vmap(const flat_function& f, const std::vector<int>& input_axes, int output_axis);

[[noreturn]] void throw_axis_count(std::size_t axes, std::size_t arguments, here where);

/// A call of `f` in which the arguments at `Chosen` are the inputs, and the others stay as they
/// are.
template <class F, class Arguments, std::size_t... Chosen>
class partial_call {
 public:
  using result_type = decltype(apply_as_tree(std::declval<F&>(), std::declval<Arguments>()));

  partial_call(F& f, Arguments arguments) : f_(f), arguments_(std::move(arguments)) {}

  /// `skipped` leaves out arguments that are known only at run time.
  flat_function flatten(here where, const std::function<bool(std::size_t)>& skipped = nullptr) {
    const auto each_input = [skipped](auto& arguments, const auto& visit) {
      ((skipped && skipped(Chosen) ? void() : visit(Chosen, std::get<Chosen>(arguments))), ...);
    };
    flat_function flat{.inputs = {}, .body = {}, .paths = {}, .where = where};
    each_input(arguments_,
               [&](std::size_t, const auto& tree) { append_leaves(tree, flat.inputs); });
    flat.body = [this, each_input](const arrays& leaves) {
      Arguments arguments = arguments_;
      auto next = leaves.begin();
      each_input(arguments, [&](std::size_t, auto& tree) {
        for_each_leaf(tree, [&](array& leaf) { leaf = *next++; });
      });
      result_ = std::make_unique<result_type>(apply_as_tree(f_, std::move(arguments)));
      return leaves_of(*result_);
    };
    flat.paths = [this, each_input] {
      std::vector<std::string> paths;
      each_input(arguments_, [&](std::size_t position, const auto& tree) {
        collect_paths(tree, "argument " + std::to_string(position), paths);
      });
      return paths;
    };
    flat.result_paths = [this] { return paths_of(*result_, "result"); };
    return flat;
  }

  /// The same, for a derivative.
  flat_function flatten_to_differentiate(here where) {
    (refuse_plain_floats(std::get<Chosen>(arguments_)), ...);
    return flatten(where);
  }

  /// One entry for each input, from one for each argument. An argument with none has no inputs.
  [[nodiscard]] std::vector<int> per_input(const std::vector<std::optional<int>>& entries) const {
    std::vector<int> spread;
    const auto add = [&](const std::optional<int>& entry, const auto& tree) {
      if (entry) spread.insert(spread.end(), leaves_of(tree).size(), *entry);
    };
    (add(entries[Chosen], std::get<Chosen>(arguments_)), ...);
    return spread;
  }

  /// A tree like the result, which the body must have given by now.
  template <class Iterator>
  result_type like_result(Iterator&& next) const {
    return with_leaves(*result_, next);
  }

  /// A tuple of trees like the chosen arguments.
  template <class Iterator>
  auto like_inputs(Iterator&& next) const {
    return with_leaves(
        std::tuple<std::tuple_element_t<Chosen, Arguments>...>(std::get<Chosen>(arguments_)...),
        next);
  }

  /// The same, but without the tuple if there is one argument.
  template <class Iterator>
  auto like_input_or_inputs(Iterator&& next) const {
    if constexpr (sizeof...(Chosen) == 1) {
      return std::get<0>(like_inputs(next));
    } else {
      return like_inputs(next);
    }
  }

 private:
  F& f_;
  Arguments arguments_;
  std::unique_ptr<result_type> result_;
};

/// For derivatives: a number at a chosen position becomes an array.
template <std::size_t... Chosen, class F, class... Arguments>
auto call_in(F& f, const Arguments&... arguments) {
  static_assert(((Chosen < sizeof...(Arguments)) && ...), "There is no argument at that position.");
  return [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    constexpr auto is_chosen = [](std::size_t position) { return ((position == Chosen) || ...); };
    using tuple = std::tuple<held<Arguments, is_chosen(Positions)>...>;
    static_assert(
        (array_or_tree<std::tuple_element_t<Chosen, tuple>> && ...),
        "A derivative is taken in an array, or a tree of arrays. Register a struct with JIT_TREE.");
    return partial_call<F, tuple, Chosen...>(f, tuple(arguments...));
  }(std::index_sequence_for<Arguments...>());
}

/// Every argument is chosen. A number becomes an array if `Numbers`, or if `f` asks for one.
template <bool Numbers, class F, class... Arguments>
auto call_in_all(F& f, const Arguments&... arguments) {
  return [&]<std::size_t... Positions>(std::index_sequence<Positions...>) {
    using tuple = std::tuple<
        held<Arguments, (Numbers && std::same_as<parameters_of<F>, unknown_parameters>) ||
                            takes_array_at<F, Positions>>...>;
    return partial_call<F, tuple, Positions...>(f, tuple(arguments...));
  }(std::index_sequence_for<Arguments...>());
}

/// What a transform returns: a callable with the parameter types of the one that it wraps.
template <class F, class Apply>
struct transformed {
  using parameter_types = parameters_of<F>;

  template <class... Arguments>
    requires admits_count<parameter_types, sizeof...(Arguments)>
  auto operator()(const Arguments&... arguments) const {
    return apply(f, arguments...);
  }

  mutable F f;
  Apply apply;
};

template <class F, class Apply>
transformed<F, Apply> transform(F f, Apply apply) {
  return {std::move(f), std::move(apply)};
}

}  // namespace jit::detail
