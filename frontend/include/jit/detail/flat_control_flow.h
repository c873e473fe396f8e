// Control flow on flat lists of arrays, and the thin layer that flattens trees for it.
#pragma once

#include <jit/detail/flat_transforms.h>

namespace jit::detail {

/// The outputs of the branch that `selector` picks. Branches have no inputs, and their `paths` name
/// their outputs. With `is_cond` the selector is a truth value, and the first branch is for true.
arrays flat_switch(const operand& selector, const std::vector<flat_function>& branches,
                   bool is_cond);

/// `step` takes `carries` carries and then a row of each other input. It gives the next carries and
/// then a row of each other output.
arrays flat_scan(const char* op, const flat_function& step, std::size_t carries,
                 const std::optional<dim>& length, bool backwards);

arrays flat_while(const std::function<array(const arrays&)>& keep_going, const flat_function& step);

/// `step` takes the index after the carries.
arrays flat_fori(const operand& lower, const operand& upper, const flat_function& step);

[[noreturn]] void throw_static_value_mismatch(const char* op, here where);

/// Throws unless two trees differ in their leaves alone.
template <class Tree>
void require_alike(const char* op, const Tree& expected, const Tree& given, here where) {
  require_same_structure(op, expected, given, where);
  const auto static_values_of = [](const Tree& tree) {
    key values;
    describe(tree, values, [&]<class T>(const T& value) {
      if constexpr (!std::same_as<T, array>) add_static_value(values, value);
    });
    return values;
  };
  if (static_values_of(expected) != static_values_of(given)) throw_static_value_mismatch(op, where);
}

/// A loop's step, whose inputs are the leaves of its first carry.
template <class Carry>
flat_function carrying(const Carry& first, here where, const flat_body& body) {
  static_assert(array_or_tree<Carry>,
                "A carry is an array, or a tree of arrays. Register a struct with JIT_TREE.");
  return {.inputs = leaves_of(first),
          .body = body,
          .paths = [&first] { return paths_of(first, "carry"); },
          .where = where};
}

/// The leaves of what a step made of a carry like `first`.
template <class Carry>
arrays next_carry(const char* op, const Carry& first, const std::type_identity_t<Carry>& next,
                  here where) {
  require_alike(op, first, next, where);
  return leaves_of(next);
}

template <class F, class Carry, class Rows>
auto scan_trees(const char* op, F& f, const Carry& first, const Rows& xs,
                const std::optional<dim>& length, bool backwards, here where) {
  using output = traced_tree<std::tuple_element_t<1, std::invoke_result_t<F&, Carry, Rows>>>;
  std::unique_ptr<output> row;
  flat_function step = carrying(first, where, [&](const arrays& leaves) {
    auto next = leaves.begin();
    Carry carry = with_leaves(first, next);
    auto [carried, y] = f(std::move(carry), with_leaves(xs, next));
    arrays outputs = next_carry(op, first, std::move(carried), where);
    row = std::make_unique<output>(std::move(y));
    append_leaves(*row, outputs);
    return outputs;
  });
  const std::size_t carries = step.inputs.size();
  append_leaves(xs, step.inputs);
  step.paths = [&] {
    std::vector<std::string> paths = paths_of(first, "carry");
    collect_paths(xs, "xs", paths);
    return paths;
  };
  const arrays results = flat_scan(op, step, carries, length, backwards);
  auto next = results.begin();
  Carry last = with_leaves(first, next);
  return std::pair(std::move(last), with_leaves(std::move(*row), next));
}

/// Branches with one type of result, collected and then chosen among.
template <class Result>
class branch_list {
 public:
  static_assert(array_or_tree<Result>,
                "A branch returns an array, or a tree of arrays. Register a struct with JIT_TREE.");

  branch_list(bool is_cond, here where) : is_cond_(is_cond), where_(where) {}

  template <class F, class... Operands>
  void add(F& f, const Operands&... operands) {
    const auto body = [this, &f, &operands...](const arrays&) {
      const Result result(apply_as_tree(f, std::tie(operands...)));
      if (!first_) first_ = std::make_unique<Result>(result);
      require_alike(is_cond_ ? "cond" : "switch_case", *first_, result, where_);
      return leaves_of(result);
    };
    branches_.push_back({{}, body, [this] { return paths_of(*first_, "result"); }, where_});
  }

  Result choose(const operand& selector) {
    const arrays results = flat_switch(selector, branches_, is_cond_);
    return with_leaves(*first_, results.begin());
  }

 private:
  bool is_cond_;
  here where_;
  std::vector<flat_function> branches_;
  std::unique_ptr<Result> first_;
};

template <class F, class... Operands>
using branches_like = branch_list<traced_tree<decltype(apply_as_tree(
    std::declval<F&>(), std::declval<std::tuple<const Operands&...>>()))>>;

}  // namespace jit::detail
