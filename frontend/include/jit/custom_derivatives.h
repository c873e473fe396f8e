// Ways to change how a function is differentiated, and not what it computes.
#pragma once

#include <jit/detail/flat_transforms.h>

namespace jit {

/// `f`, but reverse mode keeps only its arguments, and computes its intermediate values again when
/// it needs them.
template <class F>
auto checkpoint(F f, detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [where](F& g, const auto&... arguments) {
    auto call = detail::call_in_all<false>(g, arguments...);
    const detail::arrays results = detail::flat_checkpoint(call.flatten(where));
    return call.like_result(results.begin());
  });
}

/// `f` with a derivative of your own. `rule(primals, tangents)` takes two tuples, or else their
/// entries one after another, and gives a pair of `f`'s result and its tangent. For reverse mode
/// that tangent must be linear in `tangents`.
template <class F, class Rule>
auto custom_jvp(F f, Rule rule, detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [=](F& g, const auto&... arguments) {
    auto call = detail::call_in_all<false>(g, arguments...);
    using result = typename decltype(call)::result_type;
    const auto flat_rule = [&](const detail::arrays& leaves) {
      auto next = leaves.begin();
      const auto primals = call.like_inputs(next);
      const auto tangents = call.like_inputs(next);
      if constexpr (std::invocable<const Rule&, decltype(primals), decltype(tangents)>) {
        return detail::leaves_of(std::pair<result, result>(rule(primals, tangents)));
      } else {
        return detail::leaves_of(
            std::pair<result, result>(std::apply(rule, std::tuple_cat(primals, tangents))));
      }
    };
    const detail::arrays results = detail::flat_custom_jvp(call.flatten(where), flat_rule);
    return call.like_result(results.begin());
  });
}

/// `f` with a reverse derivative of your own. `forward(arguments...)` gives a pair of `f`'s result
/// and a tree to save. `backward(saved, cotangent)` gives a tuple with a cotangent for each
/// argument that holds arrays.
template <class F, class Forward, class Backward>
auto custom_vjp(F f, Forward forward, Backward backward,
                detail::here where = detail::here::current()) {
  return detail::transform(std::move(f), [=](F& g, const auto&... arguments) {
    auto call = detail::call_in_all<false>(g, arguments...);
    using result = typename decltype(call)::result_type;
    using given = decltype(std::apply(forward, call.like_inputs(detail::arrays().begin())));
    using both = std::pair<result, detail::held<std::tuple_element_t<1, given>>>;
    std::unique_ptr<both> pair;
    const auto flat_forward = [&](const detail::arrays& leaves) {
      auto [value, saved] = std::apply(forward, call.like_inputs(leaves.begin()));
      pair = std::make_unique<both>(std::move(value), std::move(saved));
      return detail::leaves_of(*pair);
    };
    const auto flat_backward = [&](const detail::arrays& leaves) {
      const auto [cotangent, saved] = detail::with_leaves(*pair, leaves.begin());
      auto cotangents = backward(saved, cotangent);
      return detail::leaves_of(detail::traced_tree<decltype(cotangents)>(std::move(cotangents)));
    };
    const detail::arrays results =
        detail::flat_custom_vjp(call.flatten(where), flat_forward, flat_backward);
    return call.like_result(results.begin());
  });
}

}  // namespace jit
