#include "frontend/python/trees.h"

#include <bit>

#include "frontend/python/bind.h"

namespace jit::python {
namespace {

constexpr int deepest_tree = 200;

enum class Kind : std::uint8_t { leaf, tuple, named_tuple, list, dict, other };

Kind kind_of(nb::handle tree) {
  PyObject* x = tree.ptr();
  if (array_in(tree) != nullptr) return Kind::leaf;
  if (PyTuple_CheckExact(x)) return Kind::tuple;
  if (PyList_CheckExact(x)) return Kind::list;
  if (PyDict_CheckExact(x)) return Kind::dict;
  if (tree.is_none() || PyUnicode_Check(x)) return Kind::other;
  if (PyTuple_Check(x) && nb::hasattr(tree, "_fields")) return Kind::named_tuple;
  return is_array_or_number(tree) || nb::isinstance<spec>(tree) ? Kind::leaf : Kind::other;
}

/// Calls `visit(name, child)`, where the name is null unless the node is a dict.
template <class Visit>
void visit_children(nb::handle node, Kind kind, int depth, const Site& site, const Visit& visit) {
  if (depth == deepest_tree)
    site.fail<limit_error>("a tree is more than {} levels deep; does it hold itself?",
                           deepest_tree);
  if (kind == Kind::dict) {
    for (const auto [name, child] : nb::borrow<nb::dict>(node)) visit(name, nb::borrow(child));
  } else {
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(node.ptr()); ++i)
      visit(nb::handle(), nb::borrow(PySequence_Fast_GET_ITEM(node.ptr(), i)));
  }
}

/// Any other object might hide arrays, or change while its identity stays.
void require_static(nb::handle value, const Site& site) {
  if (value.is_none() || PyUnicode_Check(value.ptr())) return;
  if (nb::cast<bool>(nb::module_::import_("arrayjit._trees").attr("is_static")(value))) return;
  site.fail<dtype_error>(
      "a {} is neither an array nor a tuple, list or dict of them; pass its arrays in one of "
      "those, "
      "or name it in static_argnums",
      nb::inst_name(value).c_str());
}

/// A Python object in a cache key.
struct Compared {
  bool operator==(const Compared& other) const {
    if (object == other.object) return true;
    const nb::gil_scoped_acquire gil;
    return nb::handle(object.get()).equal(nb::handle(other.object.get()));
  }

  std::shared_ptr<PyObject> object;
};

/// 1, 1.0 and True are equal in Python, as are 0.0 and -0.0, but they trace differently.
void add_value(nb::handle value, detail::key& key, const Site& site) {
  key.add(reinterpret_cast<std::uintptr_t>(Py_TYPE(value.ptr())));
  if (value.is_none()) return;
  if (PyFloat_CheckExact(value.ptr())) {
    key.add(std::bit_cast<std::uint64_t>(PyFloat_AS_DOUBLE(value.ptr())));
    return;
  }
  if (Py_TYPE(value.ptr())->tp_hash == PyObject_HashNotImplemented) {
    site.fail<dtype_error>("a static argument must be hashable, and a {} is not",
                           nb::inst_name(value).c_str());
  }
  const bool is_inexact = !PyLong_Check(value.ptr()) && PyNumber_Check(value.ptr()) != 0;
  key.add(nb::hash(is_inexact ? nb::repr(value) : value));
  key.add_object(Compared{shared(value)});
}

/// With no `leaves` to append to, they are static too.
void describe(nb::handle tree, Leaves* leaves, detail::key& key, int depth, const Site& site) {
  const Kind kind = kind_of(tree);
  key.add(static_cast<std::uint64_t>(kind));
  if (kind == Kind::leaf && leaves != nullptr) {
    leaves->push_back(read(tree, site, As<array>()));
  } else if (kind == Kind::leaf || kind == Kind::other) {
    if (leaves != nullptr) require_static(tree, site);
    add_value(tree, key, site);
  } else {
    if (kind == Kind::named_tuple) add_value(tree.type(), key, site);
    key.add(nb::len(tree));
    visit_children(tree, kind, depth, site, [&](nb::handle name, nb::handle child) {
      if (name) describe(name, nullptr, key, depth + 1, site);
      describe(child, leaves, key, depth + 1, site);
    });
  }
}

nb::object mapped(nb::handle tree, const std::function<nb::object(nb::handle)>& replace, int depth,
                  const Site& site) {
  const Kind kind = kind_of(tree);
  if (kind == Kind::leaf) return replace(tree);
  if (kind == Kind::other) {
    require_static(tree, site);
    return nb::borrow(tree);
  }
  if (kind == Kind::dict) {
    nb::dict entries;
    visit_children(tree, kind, depth, site, [&](nb::handle name, nb::handle child) {
      entries[name] = mapped(child, replace, depth + 1, site);
    });
    return entries;
  }
  nb::list entries;
  visit_children(tree, kind, depth, site, [&](nb::handle, nb::handle child) {
    entries.append(mapped(child, replace, depth + 1, site));
  });
  if (kind == Kind::list) return entries;
  return kind == Kind::tuple ? nb::tuple(entries) : tree.type().attr("_make")(entries);
}

void collect_paths(nb::handle tree, const std::string& path, std::vector<std::string>& paths,
                   int depth, const Site& site) {
  const Kind kind = kind_of(tree);
  if (kind == Kind::leaf) paths.push_back(path);
  if (kind == Kind::leaf || kind == Kind::other) return;
  std::size_t position = 0;
  visit_children(tree, kind, depth, site, [&](nb::handle name, nb::handle child) {
    nb::object step = name ? nb::borrow(name) : nb::int_(position);
    if (kind == Kind::named_tuple) step = tree.attr("_fields")[position];
    ++position;
    collect_paths(child, path + (path.empty() ? "" : ".") + nb::str(step).c_str(), paths, depth + 1,
                  site);
  });
}

}  // namespace

void flatten(nb::handle tree, Leaves& leaves, detail::key& key, const Site& site) {
  describe(tree, &leaves, key, 0, site);
}

void add_static(nb::handle tree, detail::key& key, const Site& site) {
  describe(tree, nullptr, key, 0, site);
}

nb::object map_leaves(nb::handle tree, const std::function<nb::object(nb::handle)>& replace,
                      const Site& site) {
  return mapped(tree, replace, 0, site);
}

std::vector<std::string> paths_in(nb::handle tree, const std::string& root, const Site& site) {
  std::vector<std::string> paths;
  collect_paths(tree, root, paths, 0, site);
  return paths;
}

void bind_trees(nb::module_& module) {
  module.def(
      "is_leaf", [](nb::handle tree) { return kind_of(tree) == Kind::leaf; }, nb::arg().none());
  module.def(
      "map_leaves",
      [](const char* op, nb::handle tree, nb::handle replace) {
        return map_leaves(tree, [&](nb::handle leaf) { return replace(leaf); }, {op, caller()});
      },
      nb::arg(), nb::arg().none(), nb::arg());
  module.def(
      "paths",
      [](nb::handle tree, const char* root) {
        return written(paths_in(tree, root, {"paths", caller()}));
      },
      nb::arg().none(), nb::arg());
}

}  // namespace jit::python
