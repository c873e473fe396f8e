#include "frontend/signature.h"

#include <algorithm>

#include "compiler/ir/ascii.h"
#include "compiler/ir/dim_analysis.h"
#include "compiler/ir/sizes.h"
#include "frontend/shapes.h"

namespace jit::frontend {
namespace {

using ir::Dim;

bool is_identifier(const std::string& name) {
  const auto is_allowed = [](char c) { return c == '_' || ir::is_letter_or_digit(c); };
  return !name.empty() && !ir::is_digit(name[0]) && std::ranges::all_of(name, is_allowed);
}

/// The number of the size that `size` is, or -1 if it is anything else.
int number_of(const Dim& size) {
  const ir::Atom* atom = size.as_atom();
  return atom != nullptr && atom->kind == ir::Atom::Kind::size ? atom->id : -1;
}

}  // namespace

Signature::Signature(const signature& given, const Site& site) {
  for (const std::optional<spec>& entry : given.specs) {
    is_spec_.push_back(entry ? 1 : 0);
    if (!entry) continue;
    ir::Type& type = types.emplace_back(ir::Type{entry->type, {}});
    shape smallest;
    for (const spec::size& size : entry->sizes) {
      const auto* name = std::get_if<std::string>(&size);
      smallest.push_back(name != nullptr ? 1 : std::get<std::int64_t>(size));
      if (name == nullptr) {
        type.shape.push_back(smallest.back());
        continue;
      }
      if (!is_identifier(*name)) {
        site.fail<shape_error>(
            "{:?} cannot name a size; use letters, digits and _, and do not start with a digit",
            *name);
      }
      const auto id = static_cast<int>(std::ranges::find(names, *name) - names.begin());
      if (id == std::ssize(names)) names.push_back(*name);
      type.shape.push_back(Dim::size(id, *name));
    }
    if (std::ranges::count(smallest, -1) > 0)
      site.fail<shape_error>("a size in a spec cannot be -1; to leave it open, give it a name");
    checked_shape(smallest, site);
    Extents::Sizes& pattern = patterns_.emplace_back();
    for (const Dim& size : type.shape)
      pattern.push_back(size.is_constant() ? size.constant() : ~number_of(size));
  }
}

Signature::Expected Signature::for_leaves(std::span<const std::size_t> ends,
                                          const Site& site) const {
  Expected leaves;
  std::size_t entry = 0;
  const ir::Type* next = types.data();
  const auto next_is = [&](bool wanted) {
    return entry < is_spec_.size() && (is_spec_[entry] != 0) == wanted;
  };
  for (const std::size_t end : ends) {
    if (next_is(false)) {
      ++entry;
      while (leaves.size() < end) leaves.push_back(nullptr);
    }
    for (; leaves.size() < end && next_is(true); ++entry) leaves.push_back(next++);
    if (leaves.size() < end) break;
  }
  const std::size_t count = ends.empty() ? 0 : ends.back();
  if (leaves.size() < count || entry < is_spec_.size()) {
    site.fail<shape_error>(
        "the {} entries of the signature do not cover the {} arrays of this call; give a spec for "
        "each array, or jit::none for a whole argument",
        is_spec_.size(), count);
  }
  return leaves;
}

bool Signature::bind_plainly(const Expected& expected, std::span<const array* const> leaves,
                             Extents::Sizes& sizes) const {
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == nullptr) continue;
    const Tensor& given = Access::tensor_of(*leaves[i]);
    const Extents::Sizes& pattern = patterns_[expected[i] - types.data()];
    if (!given || Access::is_weak(*leaves[i]) || given.type() != expected[i]->element ||
        given.sizes().size() != pattern.size())
      return false;
    const std::int64_t* wanted = pattern.begin();
    for (const std::int64_t size : given.sizes()) {
      if (~*wanted == std::ssize(sizes)) sizes.push_back(size);
      if ((*wanted < 0 ? sizes[~*wanted] : *wanted) != size) return false;
      ++wanted;
    }
  }
  return true;
}

ir::Shape bind_sizes(std::span<const ir::Type* const> expected, std::span<const ir::Type> given,
                     const ArgumentName& name, const Site& site) {
  ir::Shape sizes;
  detail::small_vector<int, 4> bound_by;
  const auto fit = [&](std::size_t i, const Condition& condition, int size) {
    if (condition.is_sure()) return;
    require_sizes(site, condition, "{} has shape {}, but the signature says {}{}", name(i),
                  given[i].shape, expected[i]->shape,
                  size < 0 ? ""
                           : fmt::format(", and {} makes {} = {}", name(bound_by[size]),
                                         *std::ranges::find(expected[i]->shape, size, number_of),
                                         sizes[size]));
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == nullptr) continue;
    if (expected[i]->element != given[i].element) {
      site.fail<dtype_error>("{} holds {}, but the signature says {}; convert it with astype",
                             name(i), given[i].element, expected[i]->element);
    }
    fit(i, same(expected[i]->rank(), given[i].rank()), -1);
    for (int axis = 0; axis < given[i].rank(); ++axis) {
      const int size = number_of(expected[i]->shape[axis]);
      while (std::ssize(sizes) <= size) {
        sizes.push_back(0);
        bound_by.push_back(-1);
      }
      if (size < 0 || bound_by[size] >= 0) continue;
      sizes[size] = given[i].shape[axis];
      bound_by[size] = static_cast<int>(i);
    }
  }
  const auto value_of = [&](const ir::Atom& size) -> std::optional<Dim> {
    if (size.id >= 0 && size.id < std::ssize(sizes) && bound_by[size.id] >= 0)
      return sizes[size.id];
    site.fail<shape_error>("no axis of an argument has the size {} alone, so it has no value",
                           Dim(size));
  };
  for (std::size_t i = 0; i < expected.size(); ++i) {
    for (int axis = 0; expected[i] != nullptr && axis < given[i].rank(); ++axis) {
      const Dim& wanted = expected[i]->shape[axis];
      const int size = number_of(wanted);
      fit(i,
          same(size >= 0 ? sizes[size] : substitute(wanted, std::ref(value_of)),
               given[i].shape[axis]),
          size);
    }
  }
  return sizes;
}

ir::Shape bind_sizes(const ir::Graph& graph, std::span<const Tensor> arguments, const Site& site) {
  std::vector<const ir::Type*> expected;
  std::vector<ir::Type> given;
  for (const Tensor& argument : arguments) {
    expected.push_back(&graph[graph.parameters[given.size()]].type);
    given.push_back({argument.type(), ir::to_dims(argument.sizes())});
  }
  return bind_sizes(
      expected, given, [](std::size_t i) { return fmt::format("argument {}", i); }, site);
}

bool has_constant_shapes(const ir::Graph& graph) {
  const auto is_constant = [&](ir::NodeId id) { return ir::is_constant(graph[id].type.shape); };
  return std::ranges::all_of(graph.parameters, is_constant) &&
         std::ranges::all_of(graph.outputs, is_constant);
}

Extents extents_of(const ir::Graph& graph, const ir::Shape& sizes) {
  Extents extents;
  for (const Dim& size : sizes) extents.sizes.push_back(size.constant());
  OutputShapes(graph).add_to(extents);
  return extents;
}

OutputShapes::OutputShapes(const ir::Graph& graph) {
  for (const ir::NodeId id : graph.outputs) {
    std::vector<Size>& sizes = shapes_.emplace_back();
    // A result whose size depends on data is delivered, in place of an empty one.
    for (const Dim& size : graph[id].type.shape)
      sizes.push_back({ir::is_measured(size) ? 0 : size, number_of(size)});
  }
}

void OutputShapes::add_to(Extents& extents) const {
  const auto value_of = [&](const Size& size) -> std::int64_t {
    if (size.number >= 0) return extents.sizes[size.number];
    if (size.expression.is_constant()) return size.expression.constant();
    // A size is negative only in a call that is about to fail a requirement.
    return std::max<std::int64_t>(evaluate(size.expression, extents.sizes), 0);
  };
  for (const std::vector<Size>& sizes : shapes_) {
    extents.outputs.emplace_back();
    shape& output = extents.outputs.back();
    for (const Size& size : sizes) output.push_back(value_of(size));
  }
}

}  // namespace jit::frontend
