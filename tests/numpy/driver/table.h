// The functions that the driver can call by name. A row lists a function's parameter types, and
// takes any prefix of them that C++ does, so that default arguments are tested too. Rows of one
// name are overloads: the first whose types fit the arguments is called.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "argument.h"

namespace driver {

using jit::array;
using jit::axes;
using jit::dim;
using jit::dtype;
using jit::operand;
using jit::reduced_axes;
using jit::shape;
using Arrays = std::vector<array>;
using MaybeArray = std::optional<array>;
using MaybeAxis = std::optional<int>;
using MaybeDtype = std::optional<dtype>;

/// Makes a call, or gives nothing if the arguments are for another overload.
using Overload = std::function<std::optional<Arrays>(const Arguments&)>;
using Table = std::multimap<std::string, Overload>;

Table creation_table();
Table elementwise_table();
Table indexing_table();
Table linalg_table();
Table manipulation_table();
Table methods_table();
Table products_table();
Table reductions_table();
Table statistics_table();
Table windows_table();

/// An empty array, which stands for its dtype in a reply.
inline array array_of(dtype type) { return jit::zeros({0}, type); }

/// Whether the last call gave a C++ number or a dtype, which is on no device.
inline bool gave_a_plain_value = false;

/// The arrays of a result, in order. A number counts as an array of rank 0.
template <class Result>
Arrays results_of(const Result& result) {
  gave_a_plain_value = jit::element<Result> || std::same_as<Result, dtype>;
  if constexpr (jit::element<Result>) {
    return {jit::asarray(result)};
  } else if constexpr (std::same_as<Result, dtype>) {
    return {array_of(result)};
  } else {
    return jit::leaves(result);
  }
}

/// Reads the arguments from the one after `values` on, and calls `f` with all of them.
template <class Parameters, class F, class... Values>
std::optional<Arrays> read_and_call(const F& f, const Arguments& arguments,
                                    const Values&... values) {
  constexpr std::size_t next = sizeof...(Values);
  if constexpr (std::invocable<F, const Values&...>) {
    if (next == arguments.size()) return results_of(f(values...));
  }
  if constexpr (next < std::tuple_size_v<Parameters>) {
    if (next < arguments.size()) {
      const auto value = Reader<std::tuple_element_t<next, Parameters>>::read(arguments[next]);
      if (value) return read_and_call<Parameters>(f, arguments, values..., *value);
    }
  }
  return std::nullopt;
}

template <class... Parameters, class F>
Table::value_type row(const char* name, F f) {
  return {name, [f](const Arguments& arguments) {
            return read_and_call<std::tuple<Parameters...>>(f, arguments);
          }};
}

}  // namespace driver

#define RETURNS(...) \
  ->decltype(__VA_ARGS__) { return __VA_ARGS__; }

/// The row of `jit::name(...)`.
#define FUNCTION(name, ...) \
  ::driver::row<__VA_ARGS__>(#name, [](const auto&... values) RETURNS(jit::name(values...)))
