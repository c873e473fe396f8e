// What can be known of a callable's parameters. It matters for one thing: a C++ number passed for
// an `array` parameter is traced, and one passed for any other is not.
#pragma once

#include <functional>
#include <tuple>
#include <type_traits>

#include <jit/array.h>

namespace jit::detail {

/// Stands in for the parameters of a generic lambda, or of an overloaded call operator.
struct unknown_parameters {};

template <class Parameter>
using declared =
    std::conditional_t<std::same_as<std::decay_t<Parameter>, operand>, const array&, Parameter>;

template <class Result, class... Parameters>
std::tuple<declared<Parameters>...> parameters_in(const std::function<Result(Parameters...)>&);

template <class F>
auto find_parameters() {
  if constexpr (requires { typename F::parameter_types; }) {
    return std::type_identity<typename F::parameter_types>();
  } else if constexpr (requires(F f) { std::function(std::move(f)); }) {
    return std::type_identity<decltype(parameters_in(std::function(std::declval<F>())))>();
  } else {
    return std::type_identity<unknown_parameters>();
  }
}

/// A tuple of `F`'s parameter types, or `unknown_parameters`.
template <class F>
using parameters_of = typename decltype(find_parameters<std::decay_t<F>>())::type;

/// Parameters with defaults can be left out, so only too many arguments are sure to be wrong.
template <class Parameters, std::size_t Count>
concept admits_count =
    std::same_as<Parameters, unknown_parameters> || Count <= std::tuple_size_v<Parameters>;

template <class F, std::size_t Position>
concept takes_array_at =
    !std::same_as<parameters_of<F>, unknown_parameters> &&
    Position < std::tuple_size_v<parameters_of<F>> &&
    std::same_as<std::decay_t<std::tuple_element_t<Position, parameters_of<F>>>, array>;

/// How an argument is held while its leaves are replaced. With `AsArray`, a number is an array.
template <class Argument, bool AsArray = false>
using held = std::conditional_t<(AsArray && element<Argument>) || leaf_type<std::decay_t<Argument>>,
                                array, std::decay_t<const Argument>>;

template <class T>
struct with_traced_numbers {
  using type = held<T, true>;
};

template <class... Entries>
struct with_traced_numbers<std::tuple<Entries...>> {
  using type = std::tuple<typename with_traced_numbers<std::remove_cvref_t<Entries>>::type...>;
};

template <class First, class Second>
struct with_traced_numbers<std::pair<First, Second>> {
  using type = std::pair<typename with_traced_numbers<std::remove_cvref_t<First>>::type,
                         typename with_traced_numbers<std::remove_cvref_t<Second>>::type>;
};

/// A tree's type, with an array for each number that is the tree or is in its tuples and pairs.
template <class T>
using traced_tree = typename with_traced_numbers<std::remove_cvref_t<T>>::type;

/// Calls `f`. A function that returns nothing returns an empty tree.
template <class F, class Arguments>
auto apply_as_tree(F& f, Arguments&& arguments) {
  if constexpr (std::is_void_v<decltype(std::apply(f, std::forward<Arguments>(arguments)))>) {
    std::apply(f, std::forward<Arguments>(arguments));
    return std::tuple();
  } else {
    return held<decltype(std::apply(f, std::forward<Arguments>(arguments)))>(
        std::apply(f, std::forward<Arguments>(arguments)));
  }
}

}  // namespace jit::detail
