// Python's trees are tuples, named tuples, lists and dicts, in their own order. Arrays and numbers
// are the leaves. None, strings, dtypes, functions, classes and enumerations are static values.
#pragma once

#include <functional>

#include "frontend/python/values.h"

namespace jit::python {

using Leaves = detail::small_vector<array, 8>;

/// Appends the leaves, and adds all else about the tree to `key`.
void flatten(nb::handle tree, Leaves& leaves, detail::key& key, const Site& site);
/// Adds the whole of a tree to `key`. It may hold anything hashable, and so no arrays.
void add_static(nb::handle tree, detail::key& key, const Site& site);

/// A tree like this one, with `replace` of each leaf.
nb::object map_leaves(nb::handle tree, const std::function<nb::object(nb::handle)>& replace,
                      const Site& site);

/// The path of each leaf, such as "layers.0.w".
std::vector<std::string> paths_in(nb::handle tree, const std::string& root, const Site& site);

}  // namespace jit::python
