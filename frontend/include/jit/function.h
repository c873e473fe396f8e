#pragma once

#include <functional>
#include <memory>

#include <jit/detail/function_core.h>

namespace jit {

namespace detail {

/// A `function`'s call operators: one for each way of passing its first few trees, by reference or
/// moved. A forwarding template could take neither braces nor the caller's location.
template <class Function, class Result, int Choices, class Decided, class... Rest>
struct call_operators;

template <class Function, class Result, int Choices, class... Passed>
struct call_operators<Function, Result, Choices, void(Passed...)> {
  Result operator()(Passed... arguments, here where = here::current()) const {
    return static_cast<Result>(static_cast<const Function&>(*this).callable(where).call(
        where, std::forward<Passed>(arguments)...));
  }
};

template <class Function, class Result, int Choices, class... Passed, class Next, class... Rest>
struct call_operators<Function, Result, Choices, void(Passed...), Next, Rest...>
    : call_operators<Function, Result, Choices, void(Passed..., const Next&), Rest...> {};

template <class Function, class Result, int Choices, class... Passed, class Next, class... Rest>
  requires(Choices > 0 && array_or_tree<Next>)
struct call_operators<Function, Result, Choices, void(Passed...), Next, Rest...>
    : call_operators<Function, Result, Choices - 1, void(Passed..., const Next&), Rest...>,
      call_operators<Function, Result, Choices - 1, void(Passed..., Next&&), Rest...> {
  using call_operators<Function, Result, Choices - 1, void(Passed..., const Next&),
                       Rest...>::operator();
  using call_operators<Function, Result, Choices - 1, void(Passed..., Next&&), Rest...>::operator();
};

}  // namespace detail

/// A function that is traced and compiled once for each signature, and then runs as machine code.
///
/// Arrays, and C++ numbers passed for `array` parameters, are traced: their dtypes and shapes are
/// the signature. Any other argument is part of the signature by value. Arguments and results may
/// be trees. An array that the function captures is a constant as of tracing. Calls are
/// thread-safe, and copies share one cache. A write to an argument that was moved in, among the
/// first three that hold arrays, happens in its memory.
template <class Signature>
class function;

template <class Result, class... Parameters>
class function<Result(Parameters...)>
    : public detail::call_operators<function<Result(Parameters...)>, Result, 3, void(),
                                    std::decay_t<Parameters>...> {
  static_assert(((!std::is_lvalue_reference_v<Parameters> ||
                  std::is_const_v<std::remove_reference_t<Parameters>>) &&
                 ...),
                "A write through a reference parameter would be lost. Return the new value.");
  using body = std::function<Result(Parameters...)>;
  using here = detail::here;

 public:
  using parameter_types = std::tuple<Parameters...>;

  /// A function to be assigned later.
  function() = default;

  template <class F>
    requires(!std::same_as<F, function> && std::is_invocable_r_v<Result, F&, Parameters...>)
  function(F f)
      : callable_(std::make_shared<detail::cached_callable<body>>(copyable(std::move(f)))) {}

  /// Compiles once for all the sizes that `shapes` gives names to.
  template <class F>
    requires std::is_invocable_r_v<Result, F&, Parameters...>
  function(F f, const signature& shapes, here where = here::current())
      : callable_(std::make_shared<detail::cached_callable<body>>(copyable(std::move(f)), shapes,
                                                                  where)) {}

  /// What the compiler makes of this call, without running it.
  [[nodiscard]] lowered lower(const std::decay_t<Parameters>&... arguments,
                              here where = here::current()) const {
    return callable(where).lower(none, where, arguments...);
  }

  /// The same for another processor.
  [[nodiscard]] lowered lower_for(const target& processor,
                                  const std::decay_t<Parameters>&... arguments,
                                  here where = here::current()) const {
    return callable(where).lower(processor, where, arguments...);
  }

  explicit operator bool() const { return callable_ != nullptr; }

 private:
  template <class, class, int, class, class...>
  friend struct detail::call_operators;

  template <class F>
  static body copyable(F f) {
    return [shared = std::make_shared<F>(std::move(f))](Parameters... arguments) -> Result {
      return std::invoke(*shared, std::forward<Parameters>(arguments)...);
    };
  }

  [[nodiscard]] detail::cached_callable<body>& callable(here where) const {
    if (!callable_) detail::throw_empty_function(where);
    return *callable_;
  }

  std::shared_ptr<detail::cached_callable<body>> callable_;
};

namespace detail {

/// The "signature" of a function over a generic lambda.
template <class F>
struct generic;

template <class F, class Parameters = parameters_of<F>>
struct signature_of {
  using type = generic<F>;
};

template <class F, class... Parameters>
struct signature_of<F, std::tuple<Parameters...>> {
  using type = held<std::invoke_result_t<F&, Parameters...>>(Parameters...);
};

}  // namespace detail

/// A function over a generic lambda. Having no `array` parameters, it takes every number as static.
template <class F>
class function<detail::generic<F>> {
 public:
  function(F f, detail::here where = detail::here::current())
      : callable_(std::make_shared<detail::cached_callable<F>>(std::move(f))), where_(where) {}
  function(F f, const signature& shapes, detail::here where = detail::here::current())
      : callable_(std::make_shared<detail::cached_callable<F>>(std::move(f), shapes, where)),
        where_(where) {}

  template <class... Arguments>
  auto operator()(Arguments&&... arguments) const {
    return callable_->call(where_, std::forward<Arguments>(arguments)...);
  }

  template <class... Arguments>
  [[nodiscard]] lowered lower(const Arguments&... arguments) const {
    return callable_->lower(none, where_, arguments...);
  }

  template <class... Arguments>
  [[nodiscard]] lowered lower_for(const target& processor, const Arguments&... arguments) const {
    return callable_->lower(processor, where_, arguments...);
  }

 private:
  std::shared_ptr<detail::cached_callable<F>> callable_;
  detail::here where_;
};

template <class F>
function(F) -> function<typename detail::signature_of<F>::type>;
template <class F>
function(F, signature) -> function<typename detail::signature_of<F>::type>;

}  // namespace jit
