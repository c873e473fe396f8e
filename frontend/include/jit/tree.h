// Trees of arrays: tuples, pairs, vectors, std::arrays, maps, optionals, and registered structs,
// nested freely. Functions and transforms take and return them wherever they do arrays.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <jit/detail/callable.h>
#include <jit/detail/tree_walk.h>

/// Makes a struct a tree: `JIT_TREE(Params, w1, b, w2);`. Write it in the struct's namespace or in
/// the global one, and list every field. A field that holds no arrays is a static value.
#define JIT_TREE(Type, ...)                                                                 \
  [[maybe_unused]] inline void jit_tree_lists_every_field(                                  \
      ::jit_tree_tag, ::std::type_identity<Type>, const Type& jit_tree) {                   \
    [[maybe_unused]] const auto& [__VA_ARGS__] = jit_tree;                                  \
  }                                                                                         \
  template <class JitTree, class JitVisit>                                                  \
  void jit_tree_visit_fields(::jit_tree_tag, ::std::type_identity<Type>, JitTree& jit_tree, \
                             const JitVisit& jit_visit) {                                   \
    JIT_DETAIL_RESCAN_64(JIT_DETAIL_VISIT_FIELDS(__VA_ARGS__))                              \
  }                                                                                         \
  static_assert(true)

// The preprocessor has no recursion, but each rescan expands one more deferred call.
#define JIT_DETAIL_VISIT_FIELDS(field, ...) \
  jit_visit(#field, jit_tree.field);        \
  __VA_OPT__(JIT_DETAIL_VISIT_AGAIN JIT_DETAIL_PARENTHESES(__VA_ARGS__))
#define JIT_DETAIL_VISIT_AGAIN() JIT_DETAIL_VISIT_FIELDS
#define JIT_DETAIL_PARENTHESES ()
#define JIT_DETAIL_RESCAN_64(...) \
  JIT_DETAIL_RESCAN_16(           \
      JIT_DETAIL_RESCAN_16(JIT_DETAIL_RESCAN_16(JIT_DETAIL_RESCAN_16(__VA_ARGS__))))
#define JIT_DETAIL_RESCAN_16(...) \
  JIT_DETAIL_RESCAN_4(JIT_DETAIL_RESCAN_4(JIT_DETAIL_RESCAN_4(JIT_DETAIL_RESCAN_4(__VA_ARGS__))))
#define JIT_DETAIL_RESCAN_4(...) \
  JIT_DETAIL_RESCAN(JIT_DETAIL_RESCAN(JIT_DETAIL_RESCAN(JIT_DETAIL_RESCAN(__VA_ARGS__))))
#define JIT_DETAIL_RESCAN(...) __VA_ARGS__

namespace jit {
namespace detail {

/// A function that `tree_map` can take without a template parameter of its own, and so with the
/// caller's location.
template <class... Leaves>
using leaf_function = located<std::function<array(const Leaves&...)>>;

/// `array`, in a form that depends on `Tree`: Clang 16 loses a pack that an alias ignores.
template <class Tree>
using as_leaf = std::conditional_t<true, array, Tree>;

std::map<std::string, array> name_leaves(const std::vector<std::string>& paths,
                                         const arrays& leaves, here where);
arrays look_up_paths(const std::vector<std::string>& paths,
                     const std::map<std::string, array>& named, here where);

}  // namespace detail

/// A tree's arrays, in order.
template <class Tree>
std::vector<array> leaves(const Tree& tree) {
  return detail::leaves_of(tree);
}

/// A tree like `first` whose every leaf is `f` of the trees' leaves in that place.
template <class First, class... Rest, class Tree = detail::held<First>>
  requires(std::same_as<detail::held<Rest>, Tree> && ...)
Tree tree_map(const std::type_identity_t<detail::leaf_function<array, detail::as_leaf<Rest>...>>& f,
              const First& first, const Rest&... rest) {
  static_assert(detail::array_or_tree<Tree>,
                "This is not a tree. Register a struct with JIT_TREE.");
  (detail::require_same_structure<Tree>("tree_map", first, rest, f.where), ...);
  return [&](const auto&... others) {
    Tree result = first;
    std::size_t i = 0;
    detail::for_each_leaf(result, [&](array& leaf) {
      leaf = f.value(leaf, others[i]...);
      ++i;
    });
    return result;
  }(leaves(rest)...);
}

/// A tree's arrays by path, such as "layers.0.w".
template <class Tree>
std::map<std::string, array> to_map(const Tree& tree,
                                    detail::here where = detail::here::current()) {
  return detail::name_leaves(detail::paths_of(tree), leaves(tree), where);
}

/// A tree like `like` whose leaves come from `named`, which must have exactly its paths.
template <class Tree>
Tree from_map(const Tree& like, const std::map<std::string, array>& named,
              detail::here where = detail::here::current()) {
  return detail::with_leaves(like,
                             detail::look_up_paths(detail::paths_of(like), named, where).begin());
}

}  // namespace jit
