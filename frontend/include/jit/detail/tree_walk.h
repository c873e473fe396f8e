// Walking trees. A leaf is an array; a node is a type that `visit_children` knows; anything else in
// a tree is a static value, which is carried along and never traced.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <jit/array.h>
#include <jit/detail/key.h>

/// In the global namespace, so that lookup finds a `JIT_TREE` written there for any library's type.
struct jit_tree_tag {};

namespace jit::detail {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool is_a<Template<Arguments...>, Template> = true;

template <class T>
inline constexpr bool is_std_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

template <class T>
concept registered_struct = requires(const T& tree) {
  jit_tree_lists_every_field(jit_tree_tag(), std::type_identity<T>(), tree);
};
template <class T>
concept sequence_node = is_a<T, std::vector> || is_std_array<T>;
template <class T>
concept tuple_node = is_a<T, std::tuple> || is_a<T, std::pair>;
template <class T>
concept tree_node = registered_struct<T> || sequence_node<T> || tuple_node<T> ||
                    is_a<T, std::map> || is_a<T, std::optional>;

/// Calls `visit(name, child)`. The name is a field's name, a position or a map's key.
template <class Node, class Visit>
void visit_children(Node& node, const Visit& visit) {
  using T = std::remove_const_t<Node>;
  [[maybe_unused]] std::size_t position = 0;
  if constexpr (registered_struct<T>) {
    jit_tree_visit_fields(jit_tree_tag(), std::type_identity<T>(), node, visit);
  } else if constexpr (sequence_node<T>) {
    for (auto&& child : node) visit(position++, child);
  } else if constexpr (tuple_node<T>) {
    std::apply([&](auto&... children) { (visit(position++, children), ...); }, node);
  } else if constexpr (is_a<T, std::map>) {
    for (auto& [name, child] : node) visit(name, child);
  } else if (node.has_value()) {
    visit("value", *node);
  }
}

template <class T>
constexpr bool is_sure_to_hold_arrays() {
  if constexpr (is_a<T, std::pair>) {
    return is_sure_to_hold_arrays<typename T::second_type>();
  } else if constexpr (std::ranges::range<T> && requires { typename T::allocator_type; }) {
    return is_sure_to_hold_arrays<std::ranges::range_value_t<T>>();
  } else {
    return leaf_type<T> || registered_struct<T>;
  }
}

/// Taken for a static value, such a thing would be skipped by `tree_map` and be its own gradient.
template <class T>
constexpr void refuse_hidden_arrays() {
  static_assert(!is_sure_to_hold_arrays<T>(),
                "This container of arrays is not a tree. Use std::vector, std::array or std::map.");
  static_assert(
      !std::is_aggregate_v<T> || std::is_trivially_copyable_v<T> || std::equality_comparable<T>,
      "This struct is not a tree. If it holds arrays, register it with JIT_TREE; if it is a static "
      "value, give it ==.");
}

template <class Tree, class Visit>
void for_each_leaf(Tree& tree, const Visit& visit) {
  using T = std::remove_const_t<Tree>;
  if constexpr (leaf_type<T>) {
    visit(tree);
  } else if constexpr (tree_node<T>) {
    visit_children(tree, [&](const auto&, auto& child) { for_each_leaf(child, visit); });
  } else {
    refuse_hidden_arrays<T>();
  }
}

/// Visits the leaves that moving from a tree would take: not those that it only refers to. A node
/// with a reference or a const in it can be told by what it cannot do.
template <class Tree, class Visit>
void for_each_owned_leaf(Tree& tree, const Visit& visit) {
  if constexpr (leaf_type<Tree>) {
    visit(tree);
  } else if constexpr (tree_node<Tree> && std::is_copy_assignable_v<Tree> &&
                       std::is_default_constructible_v<Tree>) {
    visit_children(tree, [&](const auto&, auto& child) { for_each_owned_leaf(child, visit); });
  }
}

/// A plain float in a registered struct is a setting. Anywhere else in a differentiated argument it
/// is a mistake, since it cannot have a derivative.
template <class Tree>
void refuse_plain_floats([[maybe_unused]] const Tree& tree) {
  static_assert(!element<Tree> || std::integral<Tree>,
                "Only arrays have derivatives. Make this number a jit::array, or capture it.");
  if constexpr (tree_node<Tree> && !registered_struct<Tree>) {
    visit_children(tree, [](const auto&, const auto& child) { refuse_plain_floats(child); });
  }
}

template <class T>
concept array_or_tree = leaf_type<T> || tree_node<T>;

using arrays = std::vector<array>;

template <class Tree>
void append_leaves(const Tree& tree, arrays& leaves) {
  for_each_leaf(tree, [&](const array& leaf) { leaves.push_back(leaf); });
}

template <class Tree>
arrays leaves_of(const Tree& tree) {
  arrays leaves;
  append_leaves(tree, leaves);
  return leaves;
}

/// `tree` with its leaves replaced by those from `next` on, which moves past them.
template <class Tree, class Iterator>
Tree with_leaves(Tree tree, Iterator&& next) {
  for_each_leaf(tree, [&](array& leaf) { leaf = *next++; });
  return tree;
}

/// Appends the path of each leaf, such as "layers.0.w".
template <class Tree>
void collect_paths(const Tree& tree, const std::string& path, std::vector<std::string>& paths) {
  if constexpr (leaf_type<Tree>) {
    paths.push_back(path);
  } else if constexpr (tree_node<Tree>) {
    std::size_t position = 0;
    visit_children(tree, [&]<class Name>(const Name& name, const auto& child) {
      std::string step = std::to_string(position++);
      if constexpr (std::convertible_to<const Name&, std::string_view>)
        step = std::string_view(name);
      if constexpr (std::integral<Name>) step = std::to_string(name);
      collect_paths(child, path.empty() ? step : path + "." + step, paths);
    });
  }
}

template <class Tree>
std::vector<std::string> paths_of(const Tree& tree, const std::string& root = {}) {
  std::vector<std::string> paths;
  collect_paths(tree, root, paths);
  return paths;
}

template <class T>
void add_static_value(key& signature, const T& value) {
  if constexpr (element<T> && !std::integral<T>) {
    signature.add_text({reinterpret_cast<const char*>(&value), sizeof value});  // 0.0 is not -0.0
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    signature.add(static_cast<std::uint64_t>(value));
  } else if constexpr (std::same_as<T, dim> || std::same_as<T, shape>) {
    signature.add_text(to_string(value));
  } else if constexpr (std::same_as<T, const char*> || std::same_as<T, char*>) {
    signature.add(value != nullptr);
    if (value != nullptr) signature.add_text(value);
  } else if constexpr (!std::is_null_pointer_v<T> &&
                       std::convertible_to<const T&, std::string_view>) {
    signature.add_text(value);
  } else if constexpr (!std::is_empty_v<T>) {
    static_assert(
        std::copy_constructible<T> && std::equality_comparable<T>,
        "An argument that is not an array, or a tree of arrays, is part of the cache key, "
        "so it must be copyable and have ==. If it is a struct that holds arrays, "
        "register it with JIT_TREE.");
    if constexpr (std::copy_constructible<T> && std::equality_comparable<T>)
      signature.add_object(value);
  }
}

/// Adds to `signature` what a tree's type leaves open about its structure, and calls `visit` on
/// each leaf and static value.
template <class Tree, class Visit>
void describe(const Tree& tree, key& signature, const Visit& visit) {
  if constexpr (tree_node<Tree>) {
    if constexpr (is_a<Tree, std::vector> || is_a<Tree, std::map>) signature.add(tree.size());
    if constexpr (is_a<Tree, std::optional>) signature.add(tree.has_value());
    visit_children(tree, [&]([[maybe_unused]] const auto& name, const auto& child) {
      if constexpr (is_a<Tree, std::map>) add_static_value(signature, name);
      describe(child, signature, visit);
    });
  } else if constexpr (leaf_type<Tree>) {
    visit(static_cast<const array&>(tree));
  } else {
    visit(tree);
  }
}

[[noreturn]] void throw_structure_mismatch(const char* op, const std::vector<std::string>& expected,
                                           const std::vector<std::string>& given, here where);

/// Throws `shape_error` unless two trees have their leaves in the same places.
template <class Tree>
void require_same_structure(const char* op, const Tree& expected, const Tree& given, here where) {
  const auto structure_of = [](const Tree& tree) {
    key structure;
    describe(tree, structure, [](const auto&) {});
    return structure;
  };
  if (structure_of(expected) != structure_of(given)) {
    throw_structure_mismatch(op, paths_of(expected), paths_of(given), where);
  }
}

}  // namespace jit::detail
