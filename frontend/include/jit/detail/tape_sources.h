// What a tape differentiates in: trees whose leaves are arrays or variables.
#pragma once

#include <jit/detail/flat_transforms.h>
#include <jit/variable.h>

namespace jit::detail {

using tape_source = std::variant<array, variable>;

struct tape_sources {
  std::vector<tape_source> leaves;
  path_list paths;
};

template <bool InStruct = false, class Tree>
void collect_sources(const Tree& tree, std::vector<tape_source>& sources) {
  if constexpr (leaf_type<Tree>) {
    sources.emplace_back(std::in_place_type<array>, tree);
  } else if constexpr (std::same_as<Tree, variable>) {
    static_assert(!InStruct,
                  "A struct of variables has no place for arrays. List them in a tuple.");
    sources.emplace_back(tree);
  } else if constexpr (tree_node<Tree>) {
    visit_children(tree, [&](const auto&, const auto& child) {
      collect_sources<(InStruct || registered_struct<Tree>)>(child, sources);
    });
  }
}

/// A tree like `tree` that has an array, of no value, for each of its variables.
template <class Tree>
auto with_arrays_for_variables(const Tree& tree) {
  const auto convert = [](const auto& child) { return with_arrays_for_variables(child); };
  if constexpr (leaf_type<Tree> || std::same_as<Tree, variable>) {
    return array();
  } else if constexpr (is_a<Tree, std::vector>) {
    std::vector<decltype(convert(tree.front()))> converted;
    for (const auto& child : tree) converted.push_back(convert(child));
    return converted;
  } else if constexpr (is_a<Tree, std::map>) {
    std::map<typename Tree::key_type, decltype(convert(tree.begin()->second)),
             typename Tree::key_compare>
        converted;
    for (const auto& [name, child] : tree) converted.emplace(name, convert(child));
    return converted;
  } else if constexpr (is_a<Tree, std::optional>) {
    return tree ? std::optional(convert(*tree)) : std::nullopt;
  } else if constexpr (is_a<Tree, std::pair>) {
    return std::pair(convert(tree.first), convert(tree.second));
  } else if constexpr (is_a<Tree, std::tuple>) {
    return std::apply([&](const auto&... child) { return std::make_tuple(convert(child)...); },
                      tree);
  } else if constexpr (is_std_array<Tree>) {
    std::array<decltype(convert(tree.front())), std::tuple_size_v<Tree>> converted;
    std::ranges::transform(tree, converted.begin(), convert);
    return converted;
  } else {
    return tree;
  }
}

/// What `derivatives` gives for the leaves of `tree`, as a tree like it.
template <class Tree, class Derivatives>
auto for_sources(const Tree& tree, const Derivatives& derivatives) {
  static_assert(array_or_tree<Tree> || std::same_as<Tree, variable>,
                "A source is an array, a variable, or a tree of them. Register a struct with "
                "JIT_TREE.");
  refuse_plain_floats(tree);
  const auto like = with_arrays_for_variables(tree);
  tape_sources sources{{}, [&] { return paths_of(like, "source"); }};
  collect_sources(tree, sources.leaves);
  return with_leaves(like, derivatives(sources).begin());
}

}  // namespace jit::detail
